//! YAML as a tree in which everything knows its place. Aliases and `<<` are already resolved.

mod edit;
mod load;
mod scalar;
mod section;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use load::load;
pub use section::Section;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

#[derive(Clone, Debug)]
pub struct Yaml {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Scalar {
        text: Text,
        /// Unquoted, so it may be a number, a bool or null.
        plain: bool,
    },
    List(Arc<[Yaml]>),
    /// In the file's order, with no key twice.
    Map(Arc<[(Text, Yaml)]>),
}

impl Yaml {
    pub fn null(span: Span) -> Self {
        Self { span, kind: Kind::Scalar { text: Text::at("", span), plain: true } }
    }

    pub fn string(text: Text) -> Self {
        Self { span: text.span(), kind: Kind::Scalar { text, plain: false } }
    }

    pub fn list(items: Vec<Yaml>, span: Span) -> Self {
        Self { span, kind: Kind::List(items.into()) }
    }

    pub fn map(entries: Vec<(Text, Yaml)>, span: Span) -> Self {
        Self { span, kind: Kind::Map(entries.into()) }
    }

    /// The same tree, with all of it blamed on `span`.
    pub fn moved_to(&self, span: Span) -> Self {
        let moved = |text: &Text| Text::at(text.as_str(), span);
        let kind = match &self.kind {
            Kind::Scalar { text, plain } => Kind::Scalar { text: moved(text), plain: *plain },
            Kind::List(items) => Kind::List(items.iter().map(|item| item.moved_to(span)).collect()),
            Kind::Map(entries) => {
                Kind::Map(entries.iter().map(|(key, value)| (moved(key), value.moved_to(span))).collect())
            }
        };
        Self { span, kind }
    }

    fn plain(&self) -> Option<&str> {
        if let Kind::Scalar { text, plain: true } = &self.kind { Some(text.as_str()) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.plain(), Some("" | "~" | "null" | "Null" | "NULL"))
    }

    /// Any scalar but null, as it is written.
    pub fn text(&self) -> Option<&Text> {
        match &self.kind {
            Kind::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.text().map(Text::as_str)
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.plain()? {
            "true" | "True" | "TRUE" => Some(true),
            "false" | "False" | "FALSE" => Some(false),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        let text = self.plain().filter(|text| !text.starts_with('_'))?.replace('_', "");
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['-', '+'])));
        let (radix, digits) = match digits.as_bytes() {
            [b'0', b'x', ..] => (16, &digits[2..]),
            [b'0', b'o', ..] => (8, &digits[2..]),
            [b'0', b'b', ..] => (2, &digits[2..]),
            [b'0', _, ..] => (8, digits),
            _ => (10, digits),
        };
        i64::from_str_radix(&format!("{sign}{digits}"), radix).ok()
    }

    pub fn as_float(&self) -> Option<f64> {
        let written = || self.plain()?.parse().ok().filter(|float: &f64| float.is_finite());
        self.as_int().map(|int| int as f64).or_else(written)
    }

    pub fn as_list(&self) -> Option<&[Yaml]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&[(Text, Yaml)]> {
        if let Kind::Map(entries) = &self.kind { Some(entries) } else { None }
    }

    pub fn entry(&self, key: &str) -> Option<(&Text, &Yaml)> {
        self.as_map()?.iter().find(|(name, _)| name.as_str() == key).map(|(name, value)| (name, value))
    }

    pub fn get(&self, key: &str) -> Option<&Yaml> {
        self.entry(key).map(|(_, value)| value)
    }

    /// What it is, for an error.
    pub fn describe(&self) -> &'static str {
        match &self.kind {
            Kind::List(_) => "a list",
            Kind::Map(_) => "a map",
            _ if self.is_null() => "nothing",
            _ if self.as_bool().is_some() => "a bool",
            _ if self.as_float().is_some() => "a number",
            Kind::Scalar { .. } => "text",
        }
    }

    /// The error for a field, called `name`, that should be `expected`.
    pub fn mismatch(&self, name: &str, expected: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("`{name}` must be {expected}"))
            .label(format!("this is {}", self.describe()))
    }

    pub fn expect_text(&self, name: &str, cx: &mut Compilation) -> Option<&Text> {
        self.expect(self.text(), name, "text", cx)
    }

    /// Null counts as empty.
    pub fn expect_list(&self, name: &str, cx: &mut Compilation) -> Option<&[Yaml]> {
        self.expect(self.as_list().or(self.is_null().then_some(&[])), name, "a list", cx)
    }

    /// Null counts as empty.
    pub fn expect_map(&self, name: &str, cx: &mut Compilation) -> Option<&[(Text, Yaml)]> {
        self.expect(self.as_map().or(self.is_null().then_some(&[])), name, "a map", cx)
    }

    /// Passes on what was read from this, and reports a mismatch if that was nothing.
    pub fn expect<T>(&self, found: Option<T>, name: &str, expected: &str, cx: &mut Compilation) -> Option<T> {
        if found.is_none() {
            cx.report(self.mismatch(name, expected));
        }
        found
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.kind {
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(entries) => {
                entries.iter().map(|(key, value)| (key.as_str(), value.to_json())).collect()
            }
            Kind::Scalar { .. } => (self.as_bool().map(Into::into))
                .or_else(|| self.as_int().map(Into::into))
                .or_else(|| self.as_float().map(Into::into))
                .unwrap_or_else(|| self.as_str().into()),
        }
    }
}
