//! Works out a `types:` block from sample records.

mod sample;

use std::collections::HashSet;

use heck::ToKebabCase;
pub use sample::Sample;
use sample::Shape;

use crate::types::{is_reserved, names};

/// The `types:` block that every sampled record fits, with the record's type called `name`.
pub fn types(sample: &Sample, name: &str) -> String {
    let mut writer = Writer::default();
    let name = writer.fresh_name(name, "record");
    writer.declare(&name, sample);
    format!("types:\n{}", writer.declarations.into_iter().rev().collect::<String>())
}

#[derive(Default)]
struct Writer {
    declarations: Vec<String>,
    rust_names: HashSet<String>,
}

/// A type as a property or an item states it, and what the reader should know about it.
struct Reference {
    yaml: String,
    remark: Option<&'static str>,
}

impl Writer {
    fn declare(&mut self, name: &str, sample: &Sample) {
        let body = match &sample.shape {
            Shape::Object { fields, seen } if !sample.nullable => {
                let properties =
                    fields.iter().map(|(key, field)| self.property(name, key, field, field.count < *seen));
                match properties.collect::<String>() {
                    none if none.is_empty() => "    type: object\n    properties: {}\n".to_owned(),
                    properties => format!("    type: object\n    properties:\n{properties}"),
                }
            }
            Shape::Mixed(kinds) if !sample.nullable => {
                let variants = kinds.iter().map(|kind| {
                    let variant = kind.shape.noun();
                    format!(
                        "      {variant}: {}",
                        self.reference(&format!("{name}-{variant}"), name, kind).line("")
                    )
                });
                format!("    type: enum\n    tagging: untagged\n    oneOf:\n{}", variants.collect::<String>())
            }
            Shape::List(item) if !sample.nullable => {
                format!(
                    "    type: list\n    items: {}",
                    self.reference(&format!("{name}-item"), name, item).line("")
                )
            }
            _ if sample.nullable => {
                let inner = self.reference(&format!("{name}-value"), name, &sample.without_null());
                format!("    type: option\n    value: {}", inner.line(""))
            }
            _ => format!("    {}\n", self.reference(name, name, sample).yaml),
        };
        self.declarations.push(format!("  {name}:\n{body}"));
    }

    fn property(&mut self, owner: &str, key: &str, field: &Sample, is_missing_somewhere: bool) -> String {
        let mut more = String::new();
        if is_missing_somewhere || field.nullable {
            more += ", optional: true";
        }
        let is_plain = key.starts_with(|c: char| c.is_ascii_alphabetic())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let mut name = if is_plain { key.to_owned() } else { identifier(key, "field") };
        // Two keys may differ in JSON and not in Rust, as `userId` and `user_id` do.
        while !self.rust_names.insert(format!("{owner}.{}", names::snake(&name))) {
            name += "-again";
        }
        if name != key {
            let key = serde_json::Value::from(key);
            more += &format!(", serialize: {{rename: {key}}}, deserialize: {{rename: {key}}}");
        }
        format!("      {name}: {}", self.reference(&name, owner, &field.without_null()).line(&more))
    }

    /// Declares a type for the sample if it needs one.
    fn reference(&mut self, name: &str, owner: &str, sample: &Sample) -> Reference {
        let (name, remark) = match sample.shape {
            Shape::Bool | Shape::Integer { .. } | Shape::Float | Shape::String if !sample.nullable => {
                (sample.shape.primitive().to_owned(), None)
            }
            Shape::Unseen if !sample.nullable => {
                ("string".to_owned(), Some("a guess: the sample has no value here"))
            }
            _ => {
                let name = self.fresh_name(name, owner);
                self.declare(&name, sample);
                (name, None)
            }
        };
        Reference { yaml: format!("type: {name}"), remark }
    }

    fn fresh_name(&mut self, wanted: &str, owner: &str) -> String {
        const CONFUSING_IN_RUST: [&str; 3] = ["self", "ok", "some"];
        let wanted = identifier(wanted, owner);
        let numbered = (2..).map(|number| format!("{owner}-{wanted}{number}"));
        let mut candidates = [wanted.clone(), format!("{owner}-{wanted}")].into_iter().chain(numbered);
        let is_free = |name: &String| {
            !is_reserved(name)
                && !CONFUSING_IN_RUST.contains(&name.as_str())
                && self.rust_names.insert(names::pascal(name))
        };
        candidates.find(is_free).expect("the numbers never run out")
    }
}

impl Reference {
    fn line(&self, more: &str) -> String {
        let remark = self.remark.map(|remark| format!(" # {remark}")).unwrap_or_default();
        format!("{{{}{more}}}{remark}\n", self.yaml)
    }
}

/// A kebab-case name made of `text`, after `stem` if it could not start one.
fn identifier(text: &str, stem: &str) -> String {
    let name = text.replace(|c: char| !c.is_ascii_alphanumeric(), "-").to_kebab_case();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("{stem}-{name}").to_kebab_case()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compilation;

    fn inferred(records: &[&str]) -> String {
        let mut sample = Sample::default();
        records.iter().for_each(|record| sample.add(&serde_json::from_str(record).unwrap()));
        let block = types(&sample, "event");
        let (mut cx, text) =
            Compilation::for_text("types.yaml", &format!("{block}input: {{stdin: {{}}, schema: event}}"));
        crate::check_text(&text, &mut cx);
        assert_eq!(cx.render(false), "", "{block}");
        block
    }

    #[test]
    fn fields_widen_and_become_optional() {
        let block =
            inferred(&[r#"{"n":1,"user":{"id":1},"tags":[],"note":null}"#, r#"{"n":0.5,"tags":["a"]}"#]);
        let expected = "\
types:
  event:
    type: object
    properties:
      n: {type: f64}
      note: {type: string, optional: true} # a guess: the sample has no value here
      tags: {type: tags}
      user: {type: user, optional: true}
  user:
    type: object
    properties:
      id: {type: i64}
  tags:
    type: list
    items: {type: string}
";
        assert_eq!(block, expected);
    }

    #[test]
    fn integers_stay_exact_while_one_type_holds_them_all() {
        let huge = u64::MAX.to_string();
        for (records, expected) in
            [(["-1", "1"], "i64"), (["1", &huge], "u64"), ([&huge, "1"], "u64"), (["-1", &huge], "f64")]
        {
            assert_eq!(inferred(&records), format!("types:\n  event:\n    type: {expected}\n"));
        }
    }

    #[test]
    fn awkward_records_give_valid_types() {
        let block = inferred(&[
            r#"{"@id":1,"userId":1,"user_id":2,"":3,"9":{},"list":[1,null,"a",{"event":{}}],"string":[[]],"é":18446744073709551615}"#,
        ]);
        assert!(
            block.contains(r#"id: {type: i64, serialize: {rename: "@id"}, deserialize: {rename: "@id"}}"#),
            "{block}"
        );
        assert!(block.contains("tagging: untagged") && block.contains("type: u64"), "{block}");
        inferred(&["1", "null", "\"a\""]);
    }
}
