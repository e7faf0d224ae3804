//! Processors that query, validate, parse or compress the content.

use std::ops::Range;

use jaq_core::load::lex::{Lexer, Token};
use jaq_core::load::parse::Parser;
use pipesmith_dialects::json_schema::Rules;
use pipesmith_dialects::query::{Excess, Language};

use super::checks::{fixed_text, locate};
use super::{Component, Field, Type, processor};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};
use crate::source::Text;

pub const ALL: &[Component] = &[
    processor("compress", "archive::compress", "Compresses each message.")
        .fields(&[
            Field::new("algorithm", Type::Choice(COMPRESSORS), "The format. `snappy` is the block format."),
            Field::new("level", Type::Int, "From 0 to 9 for the deflate family; -1 is the default.").or("-1"),
        ])
        .example("algorithm: gzip"),
    processor("decompress", "archive::decompress", "Decompresses each message.")
        .fields(&[Field::new(
            "algorithm",
            Type::Choice(DECOMPRESSORS),
            "The format. `snappy` is the block format.",
        )])
        .example("algorithm: gzip"),
    processor("jmespath", "jmespath", "Replaces each message with the result of a JMESPath query.")
        .fields(&[Field::new("query", Type::String, "The query.")])
        .example("query: orders[?total > `100`].id")
        .finish(|node, cx| check_query(node, "JMESPath", jmespath_mistake, cx)),
    processor("jq", "jq", "Transforms each message with jq. No result drops it; several make an array.")
        .fields(&[
            Field::new("query", Type::String, "The query. `$metadata` holds the metadata."),
            Field::new("raw", Type::Bool, "Whether the input is the content as a string, not as JSON.")
                .or("false"),
            Field::new("output_raw", Type::Bool, "Whether results are joined, with strings unquoted.")
                .or("false"),
        ])
        .example("query: '{id, skus: [.lines[].sku]}'")
        .finish(|node, cx| check_query(node, "jq", jq_mistake, cx)),
    processor("json_schema", "validation", "Flags messages that don't fit a JSON Schema.")
        .fields(&[
            Field::new("schema", Type::String, "The schema, as JSON.").optional(),
            Field::new("schema_path", Type::String, "A `file://` path to the schema, read at build time.")
                .optional()
                .compile_time(),
        ])
        .example(r#"schema: '{"required": ["id"]}'"#)
        .finish(read_schema),
    processor("parse_log", "syslog", "Parses a syslog line into an object.")
        .fields(&[
            Field::new("format", Type::Choice(&["syslog_rfc5424", "syslog_rfc3164"]), "The line's format."),
            Field::new("best_effort", Type::Bool, "Has no effect: a malformed line is flagged.")
                .or("true")
                .compile_time(),
            Field::new("allow_rfc3339", Type::Bool, "Whether an RFC 3164 line may have an RFC 3339 time.")
                .or("true"),
            Field::new("default_year", Type::String, "The year of an RFC 3164 time, or `current`.")
                .or("current"),
            Field::new("default_timezone", Type::String, "The zone that an RFC 3164 time is shown in.")
                .or("UTC"),
            Field::new("codec", Type::String, "Deprecated, and without effect.").optional().compile_time(),
        ])
        .example("format: syslog_rfc5424"),
];

const COMPRESSORS: &[&str] = &["flate", "gzip", "lz4", "pgzip", "snappy", "zlib", "zstd"];
const DECOMPRESSORS: &[&str] = &["bzip2", "flate", "gzip", "lz4", "pgzip", "snappy", "zlib", "zstd"];

/// Where in a query it goes wrong, and how.
type Mistake = (Range<usize>, String);

fn check_query(node: &Node, language: &str, mistake: fn(&str) -> Option<Mistake>, cx: &mut Compilation) {
    let Value::Text(query) = &node.settings.field("query").value else { return };
    if let Some((place, problem)) = mistake(query.as_str()) {
        let error = Diagnostic::error(query.span_of(place), format!("this {language} query is malformed"));
        cx.report(error.label(problem));
    }
}

fn past_limit(language: Language, query: &str) -> Option<Mistake> {
    let Excess { at, error } = language.measure(query).err()?;
    Some((at..query.ceil_char_boundary(at + 1), error.to_string()))
}

fn jq_mistake(query: &str) -> Option<Mistake> {
    let mistake = |expected: &str, found: &str| {
        let start = jaq_core::load::span(query, found).start;
        (start..start + found.chars().next().map_or(0, char::len_utf8), format!("expected {expected}"))
    };
    past_limit(Language::Jq, query).or_else(|| match Lexer::new(query).lex() {
        Err(errors) => errors.first().map(|(expected, found)| mistake(expected.as_str(), found)),
        Ok(tokens) => {
            let errors = Parser::new(&tokens).parse(Parser::term).err()?;
            errors
                .first()
                .map(|(expected, found)| mistake(expected.as_str(), Token::opt_as_str(*found, query)))
        }
    })
}

fn jmespath_mistake(query: &str) -> Option<Mistake> {
    past_limit(Language::JmesPath, query).or_else(|| {
        let error = jmespath::parse(query).err()?;
        let start = query.floor_char_boundary(error.offset);
        Some((start..query.ceil_char_boundary(start + 1), error.reason.to_string()))
    })
}

/// Puts the text of `schema_path` in `schema`, and checks it.
fn read_schema(node: &mut Node, cx: &mut Compilation) {
    let is_given =
        |name| !node.settings.field(name).is_absent() && node.settings.field(name).text() != Some("");
    if is_given("schema_path") {
        let Some(text) = schema_file(node.settings.field("schema_path"), cx) else { return };
        node.settings.field_mut("schema").value = Value::Text(text);
    } else if !is_given("schema") {
        return cx.error(node.span, "`json_schema` needs a `schema` or a `schema_path`");
    }
    let schema = node.settings.field("schema");
    if let Some(Err(cause)) = schema.text().map(|text| Rules::parse(text.as_bytes())) {
        let place = Some(node.settings.field("schema_path")).filter(|path| path.written).unwrap_or(schema);
        cx.error(place.span, cause.context("this JSON Schema can't be used"));
    }
}

fn schema_file(setting: &Setting, cx: &mut Compilation) -> Option<Text> {
    let Some(path) = fixed_text(setting, "which schema is read", cx)?.as_str().strip_prefix("file://") else {
        let error = Diagnostic::error(setting.span, "`schema_path` must start with `file://`");
        cx.report(error.help("the schema is read at build time: save a remote one beside the config"));
        return None;
    };
    cx.read(locate(path, setting.span, cx), setting.span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_in_a_query_is_placed() {
        assert_eq!(jq_mistake(r#"def f: "\(.a)"; .b | f"#), None);
        assert_eq!(jq_mistake(".a | | .b").unwrap().0, 5..6);
        assert_eq!(jq_mistake("(.a").unwrap().0, 3..3);
        assert_eq!(jmespath_mistake("a[?b > `1`].c"), None);
        assert!(jmespath_mistake("a[").is_some());
        assert_eq!(jq_mistake(&"[".repeat(500)).unwrap().0, 100..101);
    }
}
