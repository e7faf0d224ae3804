//! `${VAR}` in a pipeline's text, which the executable resolves when it starts.

use std::ops::Range;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

/// Text in which some parts may be variables.
#[derive(Clone, Debug, Default)]
pub struct Template {
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Variable(Variable),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub default: Option<String>,
    pub base64: bool,
    pub span: Span,
}

/// A `${..}` as it is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reference<'a> {
    Variable {
        name: &'a str,
        default: Option<&'a str>,
        filter: Option<&'a str>,
    },
    /// `${{inner}}`, which stands for the text `${inner}`.
    Escaped(&'a str),
}

/// The reference that `text` starts with, and its length.
pub fn reference(text: &str) -> Option<(Reference<'_>, usize)> {
    let inner = text.strip_prefix("${")?;
    if let Some(escaped) = inner.strip_prefix('{') {
        let end = body_length(escaped).filter(|&end| escaped[end..].starts_with("}}"))?;
        return Some((Reference::Escaped(&escaped[..end]), end + "${{}}".len()));
    }
    let body = &inner[..body_length(inner)?];
    let (head, filter) = body.rsplit_once('|').map_or((body, None), |(head, filter)| (head, Some(filter)));
    let (name, default) = head.split_once(':').map_or((head, None), |(name, default)| (name, Some(default)));
    Some((Reference::Variable { name, default, filter }, body.len() + "${}".len()))
}

/// The length of a name with its default and filter, up to the closing brace.
fn body_length(text: &str) -> Option<usize> {
    const LONGEST_DEFAULT: usize = 16 << 10;
    // The search passes only so many other references, so that unclosed ones take linear time.
    const MOST_NESTED: usize = 32;
    let name =
        text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.').filter(|&at| at > 0)?;
    if !matches!(text.as_bytes()[name], b'}' | b':' | b'|') {
        return None;
    }
    let rest = &text.as_bytes()[name..text.len().min(name + LONGEST_DEFAULT)];
    let (mut nested, mut passed) = (false, 0);
    for (at, &byte) in rest.iter().enumerate() {
        match byte {
            b'{' if rest[at - 1] == b'$' && passed == MOST_NESTED => return None,
            b'{' if rest[at - 1] == b'$' => (nested, passed) = (true, passed + 1),
            b'}' if nested => nested = false,
            b'}' => return Some(name + at),
            b'\n' => return None,
            _ => {}
        }
    }
    None
}

/// Every reference in `text`, with its place.
pub fn references(text: &str) -> impl Iterator<Item = (Range<usize>, Reference<'_>)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let start = from + text[from..].find("${")?;
            from = start + 2;
            if let Some((found, length)) = reference(&text[start..]) {
                from = start + length;
                return Some((start..from, found));
            }
        }
    })
}

impl Template {
    pub fn constant(text: &str) -> Self {
        let mut template = Self::default();
        template.push_text(text);
        template
    }

    pub fn parse(text: &Text, range: Range<usize>, cx: &mut Compilation) -> Self {
        let (source, offset) = (&text.as_str()[range.clone()], range.start);
        if text.is_literal() {
            return Self::constant(source);
        }
        let mut template = Self::default();
        let mut copied = 0;
        for (place, found) in references(source) {
            template.push_text(&source[copied..place.start]);
            template.push_reference(found, text.span_of(offset + place.start..offset + place.end), cx);
            copied = place.end;
        }
        template.push_text(&source[copied..]);
        template
    }

    pub fn push_text(&mut self, text: &str) {
        match self.parts.last_mut() {
            Some(Part::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.parts.push(Part::Text(text.to_owned())),
        }
    }

    pub fn push_reference(&mut self, found: Reference<'_>, span: Span, cx: &mut Compilation) {
        match found {
            Reference::Escaped(inner) => self.push_text(&format!("${{{inner}}}")),
            Reference::Variable { name, default, filter } => {
                if let Some(unknown) = filter.filter(|&filter| filter != "base64decode") {
                    let error =
                        Diagnostic::error(span, format!("`{unknown}` is not a filter for a variable"));
                    cx.report(error.help("the text after the last `|` must be `base64decode`"));
                }
                let (name, default) = (name.to_owned(), default.map(str::to_owned));
                self.parts.push(Part::Variable(Variable { name, default, base64: filter.is_some(), span }));
            }
        }
    }

    /// The text, if it holds no variable.
    pub fn as_constant(&self) -> Option<&str> {
        match &self.parts[..] {
            [] => Some(""),
            [Part::Text(text)] => Some(text),
            _ => None,
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.parts.iter().filter_map(|part| if let Part::Variable(found) = part { Some(found) } else { None })
    }

    /// The text that it has when no variable is set, if every variable has a plain default.
    pub fn with_defaults(&self) -> Option<String> {
        let texts = self.parts.iter().map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::Variable(variable) => variable.default.as_deref().filter(|_| !variable.base64),
        });
        texts.collect()
    }
}

impl Variable {
    /// The error for a variable that would change `what`, which is fixed at build time.
    pub fn misplaced(&self, what: &str) -> Diagnostic {
        let name = &self.name;
        Diagnostic::error(
            self.span,
            format!("`${{{name}}}` would change {what}, which is fixed at build time"),
        )
        .label("variables are read when the executable starts")
        .help(format!("give its value to the build: `--build-env {name}=VALUE`"))
    }
}

/// Replaces the given variables in a file's text, before it is parsed, as Benthos does with all.
pub(crate) fn substitute(text: &str, values: &[(String, String)]) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (place, found) in references(text) {
        let Reference::Variable { name, default, filter: None } = found else { continue };
        let Some((_, value)) = values.iter().rfind(|(key, _)| key == name) else { continue };
        result.push_str(&text[copied..place.start]);
        result.push_str(&default.filter(|_| value.is_empty()).unwrap_or(value).replace('\n', "\\n"));
        copied = place.end;
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable<'a>(name: &'a str, default: Option<&'a str>, filter: Option<&'a str>) -> Reference<'a> {
        Reference::Variable { name, default, filter }
    }

    #[test]
    fn every_form_of_reference_is_found() {
        let text = "$A ${A} ${! x } ${B:h://x:1} ${C:${D}} ${E:eA==|base64decode} ${{F:g}} ${} ${G";
        let found: Vec<_> = references(text).map(|(_, found)| found).collect();
        let expected = [
            variable("A", None, None),
            variable("B", Some("h://x:1"), None),
            variable("C", Some("${D}"), None),
            variable("E", Some("eA=="), Some("base64decode")),
            Reference::Escaped("F:g"),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_default_holds_only_so_many_references() {
        let holding = |count| format!("${{A:{}}}", "${B}".repeat(count));
        assert_eq!(reference(&holding(32)).map(|(_, length)| length), Some(holding(32).len()));
        assert_eq!(reference(&holding(33)), None);
    }

    #[test]
    fn only_the_given_variables_are_substituted() {
        let values = [("A".to_owned(), "x\ny".to_owned()), ("B".to_owned(), String::new())];
        assert_eq!(substitute("${A} ${B:b} ${C:c} ${{A}}", &values), "x\\ny b ${C:c} ${{A}}");
    }
}
