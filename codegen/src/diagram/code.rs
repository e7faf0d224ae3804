//! The code and settings that the page shows for a step.
//!
//! A config may hold a password in a field of any name, such as `dsn` or `headers`. So text is shown
//! only for the fields that are known to hold none.

use crate::Compilation;
use crate::components::Type;
use crate::graph::{Node, Setting, Value};
use crate::source::Span;

const HARMLESS: &[&str] = &[
    "channel",
    "channels",
    "columns",
    "consumer_group",
    "duration",
    "expressions",
    "format",
    "interval",
    "message",
    "name",
    "path",
    "paths",
    "period",
    "query",
    "stream",
    "streams",
    "subject",
    "table",
    "topic",
    "topics",
    "verb",
];

/// Hiding anything shorter would garble ordinary words and numbers.
const SHORTEST_SECRET: usize = 6;

pub(super) fn of_component(node: &Node, cx: &Compilation) -> Option<String> {
    let text = match &node.settings.value {
        Value::Chain(chain) => written(chain.mappings().first()?.span, cx),
        Value::Rust(function) => hiding_build_values(function.inline.as_ref()?.as_str(), cx),
        _ => lines(&node.settings, node.component.settings, "", cx).join("\n"),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// Those of the settings that were written, apart from the components inside them.
fn lines(setting: &Setting, ty: Type, name: &str, cx: &Compilation) -> Vec<String> {
    let is_harmless = HARMLESS.contains(&name) || matches!(ty, Type::Choice(_) | Type::Resource(_));
    match (&setting.value, ty) {
        _ if !setting.written => Vec::new(),
        (Value::Object(values), Type::Object(_, fields)) => (values.iter().zip(fields))
            .flat_map(|((name, value), field)| {
                after(&format!("{name}:"), lines(value, field.ty, name, cx), is_nested(value))
            })
            .collect(),
        (Value::List(items), Type::List(ty)) => {
            items.iter().flat_map(|item| after("-", lines(item, *ty, name, cx), false)).collect()
        }
        (Value::Mapping(mapping), _) => written(mapping.span, cx).lines().map(str::to_owned).collect(),
        (Value::Text(_) | Value::Variable(_) | Value::Interpolation(_) | Value::Map(_), _)
            if !is_harmless =>
        {
            vec!["…".to_owned()]
        }
        (Value::Text(_) | Value::Variable(_) | Value::Interpolation(_), _)
        | (Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Duration(_), _) => {
            written(setting.span, cx).lines().map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

fn is_nested(setting: &Setting) -> bool {
    matches!(setting.value, Value::Object(_) | Value::List(_))
}

fn after(head: &str, lines: Vec<String>, is_nested: bool) -> Vec<String> {
    match &lines[..] {
        [] => Vec::new(),
        [only] if !is_nested => vec![format!("{head} {only}")],
        _ => [head.to_owned()].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect(),
    }
}

/// A scalar as the file has it, without its quotes or a block's header and indentation.
pub(super) fn written(span: Span, cx: &Compilation) -> String {
    let text = cx.sources.snippet(span);
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|rest| !rest.contains(quote));
    let text = match text.split_once('\n').filter(|_| text.starts_with(['|', '>'])) {
        Some((_, block)) => block.to_owned(),
        None => {
            let indent = " ".repeat(cx.sources.position(span).column - 1);
            indent + unquoted('\'').or_else(|| unquoted('"')).unwrap_or(text)
        }
    };
    let indents = text.lines().filter_map(|line| line.find(|c| c != ' '));
    let indent = indents.min().unwrap_or(0);
    let lines: Vec<_> = text.lines().map(|line| line.get(indent..).unwrap_or_default()).collect();
    hiding_build_values(&lines.join("\n"), cx)
}

/// `--build-env` has written its values into the file's text.
pub(super) fn hiding_build_values(text: &str, cx: &Compilation) -> String {
    let long = cx.options.build_env.iter().filter(|(_, value)| value.len() >= SHORTEST_SECRET);
    long.fold(text.trim().to_owned(), |text, (name, value)| text.replace(value, &format!("${{{name}}}")))
}
