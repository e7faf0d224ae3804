//! `jmespath`: replaces each message with the result of a JMESPath query.

use jmespath::{Context, DEFAULT_RUNTIME, Expression, JmespathError, Rcvar, Variable};
use pipesmith_core::{Arena, Entry, Error, Message, Result, Site, Value, bail, error};
use pipesmith_dialects::query::Language;
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;
use serde_json::Number;

pub struct Settings {
    pub query: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Language::JmesPath.measure(&settings.query).map_err(|excess| error!("the query is {}", excess.error))?;
    let query = jmespath::compile(&settings.query).map_err(failure)?;
    Ok(per_message(move |message| Arena::with(|arena| search(&query, message, arena))))
}

fn search(query: &Expression, message: &mut Message, arena: &Arena) -> Result<()> {
    let input = to_variable(message.document(arena)?, arena)?;
    // `Expression::search` would copy the document once more.
    let mut context = Context::new(query.as_str(), &DEFAULT_RUNTIME);
    let result = jmespath::interpret(&input, query.as_ast(), &mut context).map_err(failure)?;
    message.set_document(from_variable(&result, arena)?)
}

fn failure(error: JmespathError) -> Error {
    error!("{}", error.reason)
}

/// Every number becomes a float, as in Benthos.
fn to_variable(value: Value, arena: &Arena) -> Result<Rcvar> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(Rcvar::new(match value {
        Value::Null | Value::Deleted | Value::Nothing => Variable::Null,
        Value::Bool(bool) => Variable::Bool(bool),
        Value::Int(_) | Value::Uint(_) | Value::Float(_) | Value::Number(_) => {
            Variable::Number(to_number(value.as_float()?).ok_or_else(|| error!("a number is out of range"))?)
        }
        Value::String(_) | Value::Bytes(_) | Value::Timestamp(_) => {
            Variable::String(text(value.to_text(arena)?))
        }
        Value::Array(items) => {
            Variable::Array(items.iter().map(|&item| to_variable(item, arena)).collect::<Result<_>>()?)
        }
        Value::Object(entries) => {
            let entries = entries.iter().map(|entry| Ok((text(entry.key), to_variable(entry.value, arena)?)));
            Variable::Object(entries.collect::<Result<_>>()?)
        }
    }))
}

/// A whole float is held as an integer, so that `to_string` gives it no `.0`.
fn to_number(float: f64) -> Option<Number> {
    let whole = float as i64;
    if whole as f64 == float { Some(whole.into()) } else { Number::from_f64(float) }
}

fn from_variable<'a>(variable: &'a Variable, arena: &'a Arena) -> Result<Value<'a>> {
    arena.check()?;
    Ok(match variable {
        Variable::Null => Value::Null,
        Variable::Bool(bool) => Value::Bool(*bool),
        Variable::Number(number) => number.as_f64().map_or(Value::Null, Value::Float),
        Variable::String(text) => Value::str(text),
        Variable::Array(items) => {
            arena.array(items.iter().map(|item| from_variable(item, arena)).collect::<Result<Vec<_>>>()?)
        }
        Variable::Object(map) => {
            let entries =
                map.iter().map(|(key, item)| Ok(Entry::new(key.as_bytes(), from_variable(item, arena)?)));
            arena.object(entries.collect::<Result<Vec<_>>>()?)
        }
        Variable::Expref(_) => bail!("the query's result is an expression, not a value"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn searched(query: &str, input: &'static str) -> Option<String> {
        let mut messages = vec![Message::new(input)];
        build(Settings { query: query.to_owned() }, Site::default()).unwrap().process_chunk(&mut messages);
        messages[0].failure().is_none().then(|| String::from_utf8_lossy(messages[0].content()).into_owned())
    }

    #[test]
    fn numbers_are_floats_written_in_their_shortest_form() {
        let result = searched("{sum: sum(@), first: to_string([0]), big: [?@ > `2`]}", "[2.0,2.50,1.5]");
        assert_eq!(result.unwrap(), r#"{"big":[2.5],"first":"2","sum":6}"#);
    }

    #[test]
    fn a_query_that_check_never_saw_is_bounded_too() {
        let refused = build(Settings { query: "!".repeat(100_000) }, Site::default()).err().unwrap();
        assert!(refused.to_string().contains("limit of 10000"), "{refused}");
    }

    #[test]
    fn a_missing_field_is_null_and_a_wrong_type_flags() {
        assert_eq!(searched("a.b", "{}").unwrap(), "null");
        assert_eq!(searched("length(a)", r#"{"a":1}"#), None);
        assert_eq!(searched("a", "text"), None);
    }
}
