//! The older `codec` field of inputs, which is another way to write a scanner.

use serde_json::{Value as Json, json};

use super::checks::require_fixed;
use super::{Component, Field, Kind, Type};
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};
use crate::pipeline::{Place, Reader};
use crate::yaml::Yaml;

pub const SCANNER: Field =
    Field::new("scanner", Type::Component(Kind::Scanner), "How the bytes are cut into messages.")
        .or("lines: {}");

pub const CODEC: Field =
    Field::new("codec", Type::String, "The older form of `scanner`, such as `gzip/csv`.")
        .optional()
        .compile_time();

pub const MAX_BUFFER: Field =
    Field::new("max_buffer", Type::Count, "The longest message that `codec` reads.")
        .optional()
        .compile_time();

/// Only a codec can ask for it.
const MULTIPART: Component = Component::new(
    Kind::Scanner,
    "multipart",
    "io::scanner::multipart",
    "Ends a batch at each empty message.",
)
.settings(Type::Component(Kind::Scanner));

const FORMS: &str = "use auto, all-bytes, chunker:N, csv, csv:X, csv-safe, csv-safe:X, delim:X, lines, regex:X or \
    tar; `gzip/`, `pgzip/` and `skipbom/` may come before it, and `/multipart` after";

/// Replaces an input's `scanner` with what its `codec` stands for.
pub fn lower(node: &mut Node, cx: &mut Compilation) {
    lower_in(&mut node.settings, &node.path, cx);
}

/// As [`lower`], for the group of fields at `path`.
pub fn lower_in(settings: &mut Setting, path: &str, cx: &mut Compilation) {
    let (codec, max_buffer) = (settings.field("codec"), settings.field("max_buffer"));
    if codec.is_absent() || codec.text() == Some("") {
        return;
    }
    require_fixed(codec, "the scanner", cx);
    require_fixed(max_buffer, "the scanner", cx);
    let (span, Some(text)) = (codec.span, codec.text()) else { return };
    let of_parts = text.strip_suffix("/multipart");
    let Some(scanner) = scanner(of_parts.unwrap_or(text), max_buffer.int()) else {
        return cx.report(
            Diagnostic::error(span, format!("Pipesmith doesn't have the codec `{text}`")).help(FORMS),
        );
    };
    let place = Place { name: "codec", span, path: &format!("{path}.codec"), written: true };
    let yaml = Yaml::from_literal_json(&scanner, span);
    let Some(mut scanner) = Reader::new(cx).component(&yaml, Kind::Scanner, place) else { return };
    let setting = |scanner| Setting { span, written: true, value: Value::Component(Box::new(scanner)) };
    if of_parts.is_some() {
        scanner = Node { component: &MULTIPART, settings: setting(scanner.clone()), ..scanner };
    }
    *settings.field_mut("scanner") = setting(scanner);
}

fn scanner(codec: &str, max_buffer: Option<i64>) -> Option<Json> {
    let nested = |codec| scanner(codec, max_buffer);
    if let Some((algorithm @ ("gzip" | "pgzip"), rest)) = codec.split_once('/') {
        return Some(json!({"decompress": {"algorithm": algorithm, "into": nested(rest)?}}));
    }
    if let Some(rest) = codec.strip_prefix("skipbom/") {
        return Some(json!({"skip_bom": {"into": nested(rest)?}}));
    }
    let (name, argument) = codec.split_once(':').map_or((codec, None), |(name, rest)| (name, Some(rest)));
    Some(match (name, argument) {
        (_, Some("")) => return None,
        ("all-bytes", None) => json!({"to_the_end": {}}),
        ("chunker", Some(size)) => json!({"chunker": {"size": size.parse::<u32>().ok()?}}),
        ("csv" | "csv-safe", _) => {
            json!({"csv": {"custom_delimiter": argument, "continue_on_error": name != "csv"}})
        }
        ("csv-gzip", None) => nested("gzip/csv")?,
        ("lines", None) | ("delim", Some(_)) => {
            json!({"lines": {"custom_delimiter": argument, "max_buffer_size": max_buffer}})
        }
        ("regex", Some(pattern)) => json!({"re_match": {"pattern": pattern, "max_buffer_size": max_buffer}}),
        ("tar", None) => json!({"tar": {}}),
        ("tar-gzip", None) => nested("gzip/tar")?,
        ("auto", None) => json!({"switch": [
            {"re_match_name": r"\.csv$", "scanner": nested("csv")?},
            {"re_match_name": r"\.csv\.gz(ip)?$", "scanner": nested("gzip/csv")?},
            {"re_match_name": r"\.tar$", "scanner": nested("tar")?},
            {"re_match_name": r"\.(tgz|tar\.gz(ip)?)$", "scanner": nested("gzip/tar")?},
            {"scanner": nested("all-bytes")?},
        ]}),
        _ => return None,
    })
}
