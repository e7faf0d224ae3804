//! Errors and warnings, and how they are shown.

mod render;

use std::fmt::Display;

use crate::source::{Sources, Span};

/// A run shows no more diagnostics than this. Past it, a check should not search for names to suggest,
/// or many mistakes among many names take quadratic time.
pub(crate) const MOST_SHOWN: usize = 200;
/// A help lists no more names than this.
pub(crate) const MOST_LISTED: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
#[must_use = "a diagnostic does nothing until it is reported"]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// Absent only where there is no file to point into.
    pub span: Option<Span>,
    pub label: Option<String>,
    /// Other places that explain it, such as a declaration.
    pub related: Vec<(Span, String)>,
    pub help: Vec<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Display) -> Self {
        Self { span: Some(span), ..Self::unplaced(message) }
    }

    pub fn warning(span: Span, message: impl Display) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn unplaced(message: impl Display) -> Self {
        let message = message.to_string();
        Self { severity: Severity::Error, message, span: None, label: None, related: vec![], help: vec![] }
    }

    pub fn label(self, label: impl Display) -> Self {
        Self { label: Some(label.to_string()), ..self }
    }

    pub fn also(mut self, span: Span, label: impl Display) -> Self {
        self.related.push((span, label.to_string()));
        self
    }

    pub fn help(mut self, help: impl Display) -> Self {
        self.help.push(help.to_string());
        self
    }

    /// Offers the candidate nearest to `name`, or else all of them if they are few.
    pub fn suggest<T: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = T>) -> Self {
        let candidates: Vec<T> = candidates.into_iter().collect();
        let names = || candidates.iter().map(T::as_ref);
        match nearest(name, names()) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None if candidates.len() == 1 => self.help(format!("the only one is {}", quoted_list(names()))),
            None if (2..=MOST_LISTED).contains(&candidates.len()) => {
                self.help(format!("expected one of {}", quoted_list(names())))
            }
            None => self,
        }
    }

    /// One object, for editors and CI.
    pub fn to_json(&self, sources: &Sources) -> serde_json::Value {
        let place = |span: Span, label: Option<&str>| {
            let file = sources.file(span.file);
            let (start, end) = (file.position(span.start), file.position(span.end));
            serde_json::json!({
                "file": file.path.to_string_lossy(), "label": label,
                "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
            })
        };
        let related: Vec<_> = self.related.iter().map(|(span, label)| place(*span, Some(label))).collect();
        serde_json::json!({
            "severity": if self.severity == Severity::Error { "error" } else { "warning" },
            "message": self.message,
            "at": self.span.map(|span| place(span, self.label.as_deref())),
            "related": related,
            "help": self.help,
        })
    }
}

/// The candidate that `name` is most likely a typo of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing two names takes time in the product of their lengths.
    const LONGEST: usize = 100;
    if name.len() > LONGEST {
        return None;
    }
    let folded = |text: &str| text.to_lowercase().replace('-', "_");
    let name = folded(name);
    let allowed = (name.len() / 3).clamp(1, 4);
    let close = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed);
    let distances = close.map(|candidate| (strsim::osa_distance(&name, &folded(candidate)), candidate));
    distances.min().filter(|&(distance, _)| distance <= allowed).map(|(_, candidate)| candidate)
}

pub fn quoted_list<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
