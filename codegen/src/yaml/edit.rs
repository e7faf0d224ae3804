//! Makes trees that no file holds.

use serde_json::Value;

use super::{Kind, Yaml};
use crate::source::{Span, Text};

impl Yaml {
    /// A map of one key.
    pub fn under(key: &str, value: Self) -> Self {
        let span = value.span;
        Self::map(vec![(Text::at(key, span), value)], span)
    }

    /// A pipeline from stdin to stdout.
    pub fn pipeline_of(processors: Vec<Self>, span: Span) -> Self {
        Self::under("pipeline", Self::under("processors", Self::list(processors, span)))
    }

    /// The tree of a JSON value, all of it blamed on `span`.
    pub fn from_json(json: &Value, span: Span) -> Self {
        Self::from_json_with(json, span, &|text| Text::at(text, span))
    }

    /// As [`Self::from_json`], for strings whose variables and escapes have been read already.
    pub(crate) fn from_literal_json(json: &Value, span: Span) -> Self {
        Self::from_json_with(json, span, &|text| Text::at(text, span).literal())
    }

    fn from_json_with(json: &Value, span: Span, text_of: &dyn Fn(&str) -> Text) -> Self {
        let nested = |json| Self::from_json_with(json, span, text_of);
        match json {
            Value::String(text) => Self::string(text_of(text)),
            Value::Array(items) => Self::list(items.iter().map(nested).collect(), span),
            Value::Object(entries) => {
                Self::map(entries.iter().map(|(key, value)| (text_of(key), nested(value))).collect(), span)
            }
            other => {
                Self { span, kind: Kind::Scalar { text: Text::at(&other.to_string(), span), plain: true } }
            }
        }
    }

    /// A copy with `value` at `path`, which is made if need be. In a list, `-` appends.
    pub fn with(&self, path: &[Text], value: Self) -> Result<Self, String> {
        let [segment, rest @ ..] = path else { return Ok(value) };
        let (name, nothing) = (segment.as_str(), Self::null(segment.span()));
        if self.as_list().is_some() || (self.is_null() && matches!(name, "0" | "-")) {
            let mut items = self.as_list().unwrap_or_default().to_vec();
            let index = if name == "-" {
                Some(items.len())
            } else {
                name.parse().ok().filter(|&at| at <= items.len())
            };
            let index =
                index.ok_or_else(|| format!("`{name}` is not a place in a list of {}", items.len()))?;
            items.resize(items.len().max(index + 1), nothing);
            items[index] = items[index].with(rest, value)?;
            return Ok(Self::list(items, self.span));
        }
        if self.text().is_some() {
            return Err(format!("what should hold `{name}` is {}", self.describe()));
        }
        let mut entries = self.as_map().unwrap_or_default().to_vec();
        match entries.iter_mut().find(|(key, _)| key.as_str() == name) {
            Some((_, old)) => *old = old.with(rest, value)?,
            None => entries.push((segment.clone(), nothing.with(rest, value)?)),
        }
        Ok(Self::map(entries, self.span))
    }
}
