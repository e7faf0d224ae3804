//! Checks that inputs, outputs and scanners share.

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};

/// More copies of a broker's children than this are surely a mistake.
const MAX_COPIES: i64 = 1024;

/// Reports a list of children that is too short.
pub fn require_items(node: &Node, list: &Setting, least: usize, what: &str, cx: &mut Compilation) {
    if list.items().len() < least {
        cx.error(node.span, format!("`{}` needs at least {what}", node.component.name));
    }
}

/// Repeats a broker's children as often as its `copies` says.
pub fn make_copies(node: &mut Node, children: &str, cx: &mut Compilation) {
    let setting = node.settings.field("copies");
    let copies = match &setting.value {
        Value::Int(copies @ 1..=MAX_COPIES) => *copies as usize,
        Value::Variable(template) => {
            return template
                .variables()
                .take(1)
                .for_each(|variable| cx.report(variable.misplaced("`copies`")));
        }
        _ => return cx.error(setting.span, format!("`copies` must be from 1 to {MAX_COPIES}")),
    };
    if let Value::List(items) = &mut node.settings.field_mut(children).value {
        *items = std::iter::repeat_n(items.clone(), copies).flatten().collect();
    }
}

pub fn check_regex(pattern: &Setting, cx: &mut Compilation) {
    if let Some(Err(cause)) = pattern.text().map(|text| pipesmith_dialects::regex::parse(text.as_bytes())) {
        cx.report(Diagnostic::error(pattern.span, "this regular expression is malformed").label(cause));
    }
}

pub fn check_csv_delimiter(delimiter: &Setting, cx: &mut Compilation) {
    if delimiter.text().is_some_and(|text| text.chars().count() > 1 || text.contains(['"', '\r', '\n'])) {
        let error = Diagnostic::error(
            delimiter.span,
            "a CSV delimiter is one character, and not a quote or a line break",
        );
        cx.report(error.help(r#"write a tab in double quotes: "\t""#));
    }
}
