//! Bloblang's methods for CSV, URLs, MessagePack, JSONPath and changelogs.

mod changelog;
mod csv;
mod inference;
mod json_path;
mod msgpack;
mod url;

pub use changelog::{diff, patch};
pub use csv::parse_csv;
pub use inference::infer_schema;
pub use json_path::json_path;
pub use msgpack::{format_msgpack, parse_msgpack};
pub use pipesmith_dialects::json_path::JsonPath;
pub use url::{parse_form, parse_url};

#[cfg(test)]
mod testing {
    use pipesmith_core::{Arena, Result, Value, json};

    pub fn read<'a>(text: &'a str, arena: &'a Arena) -> Value<'a> {
        json::parse(text.as_bytes(), arena).unwrap()
    }

    /// A result as JSON, or its error.
    pub fn shown(result: Result<Value>) -> String {
        let mut out = Vec::new();
        match result.and_then(|value| json::write(value, &mut out)) {
            Ok(()) => String::from_utf8(out).unwrap(),
            Err(cause) => cause.to_string(),
        }
    }
}
