//! `grok`: parses text with patterns, which the compiler has expanded into regular expressions.

use pipesmith_core::{Arena, Message, Result, Site, Value, bail, number, path};
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;
use pipesmith_regex::{Groups, Pattern};

pub struct Settings {
    pub expanded: &'static [Expression],
    pub remove_empty_values: bool,
}

pub struct Expression {
    pub regex: &'static str,
    /// Where two share a path, the later one wins.
    pub captures: &'static [Capture],
}

pub struct Capture {
    pub group: usize,
    /// Dotted.
    pub path: &'static str,
    pub conversion: Conversion,
}

pub enum Conversion {
    String,
    Int,
    Float,
}

pub fn build(Settings { expanded, remove_empty_values }: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let patterns = expanded
        .iter()
        .map(|expression| Ok((Pattern::prepare(expression.regex.as_bytes())?, expression.captures)));
    let grok = Grok { patterns: patterns.collect::<Result<_>>()?, remove_empty_values };
    Ok(per_message(move |message| Arena::with(|arena| grok.parse(message, arena))))
}

struct Grok {
    patterns: Vec<(Pattern, &'static [Capture])>,
    remove_empty_values: bool,
}

impl Grok {
    fn parse(&self, message: &mut Message, arena: &Arena) -> Result<()> {
        let text = message.content().clone();
        for (pattern, captures) in &self.patterns {
            if let Some(Some(document)) =
                pattern.first_match(&text, |groups| self.document(&groups, captures, arena))
            {
                return message.set_document(document);
            }
        }
        bail!("no pattern matches found")
    }

    /// `None` if nothing was captured or a capture won't convert: then the next expression is tried.
    fn document<'a>(
        &self,
        groups: &Groups<'a, '_>,
        captures: &[Capture],
        arena: &'a Arena,
    ) -> Option<Value<'a>> {
        let mut document = None;
        for capture in captures {
            let text = groups.get(capture.group).unwrap_or_default();
            if text.is_empty() && self.remove_empty_values {
                continue;
            }
            let value = match capture.conversion {
                Conversion::String => Value::String(text),
                Conversion::Int => Value::Int(str::from_utf8(text).ok()?.parse().ok()?),
                Conversion::Float => Value::Float(number::parse_float(text)?),
            };
            let path = path::split(capture.path.as_bytes(), arena);
            // A capture below one that is already a scalar has no place, and is left out.
            document =
                path::set(document.unwrap_or(Value::Object(&[])), path, value, arena).ok().or(document);
        }
        document
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXPANDED: &[Expression] = &[
        Expression {
            regex: r"(\w+)=(\w*)",
            captures: &[
                Capture { group: 1, path: "pair.key", conversion: Conversion::String },
                Capture { group: 2, path: "pair.value", conversion: Conversion::Int },
            ],
        },
        Expression {
            regex: "(.*=.*)",
            captures: &[Capture { group: 1, path: "rest", conversion: Conversion::String }],
        },
    ];

    #[test]
    fn the_first_expression_that_matches_and_converts_wins() {
        let mut messages = Vec::from(["so a=07", "a=", "a=b", "none"].map(Message::new));
        let grok =
            build(Settings { expanded: EXPANDED, remove_empty_values: true }, Site::default()).unwrap();
        grok.process_chunk(&mut messages);
        let contents: Vec<_> = messages.iter().map(Message::content).collect();
        assert_eq!(
            contents,
            [r#"{"pair":{"key":"a","value":7}}"#, r#"{"pair":{"key":"a"}}"#, r#"{"rest":"a=b"}"#, "none"]
        );
        assert!(messages[3].failure().is_some());
    }
}
