//! What the `finish` functions of several families share.

use std::path::{Path, PathBuf};

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::{Node, Setting, Value};
use crate::source::{Span, Text};

/// Reports any `${VAR}` in a setting that decides `what` at build time.
pub fn require_fixed(setting: &Setting, what: &str, cx: &mut Compilation) {
    if let Value::Variable(template) = &setting.value {
        template.variables().for_each(|variable| cx.report(variable.misplaced(what)));
    }
}

/// As [`require_fixed`], and gives the text.
pub fn fixed_text<'s>(setting: &'s Setting, what: &str, cx: &mut Compilation) -> Option<&'s Text> {
    require_fixed(setting, what, cx);
    if let Value::Text(text) = &setting.value { Some(text) } else { None }
}

pub fn require_positive(node: &Node, name: &str, cx: &mut Compilation) {
    let field = node.settings.field(name);
    if field.int() == Some(0) {
        cx.error(field.span, format!("`{name}` must be at least 1"));
    }
}

pub fn require_processors(owner: &Setting, what: &str, cx: &mut Compilation) {
    if owner.field("processors").processors().is_empty() {
        let error = Diagnostic::error(owner.span, format!("{what} needs at least one processor"));
        cx.report(error.help("to do nothing, give it `processors: [{noop: {}}]`"));
    }
}

/// Reports a list of children that is too short.
pub fn require_items(node: &Node, list: &Setting, least: usize, what: &str, cx: &mut Compilation) {
    if list.items().len() < least {
        cx.error(node.span, format!("`{}` needs at least {what}", node.component.name));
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

/// Benthos looks in the working directory. A build may run from anywhere, so beside the config will do too.
pub fn locate(path: &str, at: Span, cx: &Compilation) -> PathBuf {
    if Path::new(path).exists() { path.into() } else { cx.resolve(path, at) }
}
