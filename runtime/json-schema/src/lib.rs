//! Validation against a JSON Schema.
//!
//! It works on values in place and reads patterns in Go's dialect, as Benthos does.

mod formats;
mod validation;

use pipesmith_core::{Arena, Error, Result, Value};
use pipesmith_dialects::json_schema::{Rule, Rules};
use pipesmith_regex::Pattern;

pub struct Schema {
    nodes: Vec<Vec<Rule>>,
    patterns: Vec<Pattern>,
}

impl Schema {
    /// Compiles a schema of draft 4, 6 or 7 from its JSON.
    pub fn prepare(text: &[u8]) -> Result<Self> {
        let Rules { nodes, patterns } = Rules::parse(text)?;
        Ok(Self {
            nodes,
            patterns: patterns.iter().map(|pattern| Pattern::prepare(pattern)).collect::<Result<_>>()?,
        })
    }

    /// The error has a line for each thing that doesn't fit, which starts with its path.
    pub fn validate(&self, document: Value) -> Result<()> {
        document.check_extent()?;
        let faults = validation::faults(self, document)?;
        if faults.is_empty() { Ok(()) } else { Err(Error::new(faults.join("\n"))) }
    }
}

/// The `json_schema` method.
pub fn check<'a>(_: &'a Arena, target: Value<'a>, schema: &Schema) -> Result<Value<'a>> {
    schema.validate(target).map(|()| target)
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;

    fn validate(schema: &str, document: &str) -> Result<()> {
        Schema::prepare(schema.as_bytes())?.validate(json::parse(document.as_bytes(), &Arena::new())?)
    }

    #[test]
    fn each_keyword_tells_fit_from_unfit() {
        for (schema, fit, unfit) in [
            (r#"{"type":["integer","null"]}"#, "2.0", "2.5"),
            (r#"{"enum":[{"a":1},"b"]}"#, r#"{"a":1.0}"#, r#"{"a":2}"#),
            (r#"{"minimum":1,"exclusiveMinimum":true}"#, "1.1", "1"),
            (r#"{"exclusiveMaximum":1}"#, "0", "1"),
            (r#"{"multipleOf":0.01}"#, "19.99", "19.995"),
            (r#"{"maxLength":2,"pattern":"^\\S+$"}"#, r#""øå""#, r#""a ""#),
            (r#"{"format":"date-time"}"#, r#""2030-01-01T00:00:00Z""#, r#""noon""#),
            (r#"{"items":[{"type":"string"}],"additionalItems":false}"#, r#"["a"]"#, r#"["a",1]"#),
            (r#"{"contains":{"const":1},"uniqueItems":true}"#, "[2,1]", "[1,1.0]"),
            (
                r#"{"patternProperties":{"^x":true},"additionalProperties":false}"#,
                r#"{"xy":1}"#,
                r#"{"y":1}"#,
            ),
            (r#"{"propertyNames":{"minLength":2}}"#, r#"{"ab":1}"#, r#"{"a":1}"#),
            (r#"{"dependencies":{"a":["b"]}}"#, r#"{"b":1}"#, r#"{"a":1}"#),
            (r#"{"oneOf":[{"minimum":2},{"maximum":4}]}"#, "5", "3"),
            (r#"{"anyOf":[{"type":"null"},{"not":{"maximum":4}}]}"#, "5", "3"),
            (r#"{"if":{"minimum":0},"then":{"maximum":9},"else":false}"#, "9", "-1"),
            (r##"{"items":{"$ref":"#"},"type":"array"}"##, "[[[]]]", "[[1]]"),
            (r##"{"$ref":"#/definitions/a~1b","definitions":{"a/b":{"type":"null"}}}"##, "null", "0"),
        ] {
            assert!(validate(schema, fit).is_ok(), "{schema} on {fit}");
            assert!(validate(schema, unfit).is_err(), "{schema} on {unfit}");
        }
    }

    #[test]
    fn reports_every_fault_with_its_path() {
        let schema = r#"{"required":["id"],"properties":{"tags":{"items":{"type":"string"}}}}"#;
        assert_eq!(
            validate(schema, r#"{"tags":["a",2]}"#).unwrap_err().to_string(),
            "(root) id is required\ntags.1 invalid type. expected: string, given: integer"
        );
    }

    #[test]
    fn a_reference_to_itself_is_an_error() {
        assert!(
            validate(r##"{"allOf":[{"$ref":"#"}]}"##, "1").unwrap_err().to_string().contains("in a circle")
        );
    }
}
