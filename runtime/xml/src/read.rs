//! `parse_xml`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use pipesmith_core::{Arena, Entry, Error, Result, Value, bail, error, limits, number};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::{ATTRIBUTE_MARK, TEXT_KEY};

pub fn parse_xml<'a>(arena: &'a Arena, target: Value<'a>, cast: bool) -> Result<Value<'a>> {
    let text = decoded(target.as_text()?)?;
    let mut events = quick_xml::Reader::from_str(text.trim_start_matches('\u{feff}'));
    events.config_mut().expand_empty_elements = true;
    events.config_mut().allow_dangling_amp = true;
    let mut reader = Reader { arena, events, cast };
    loop {
        match reader.events.read_event().map_err(invalid)? {
            Event::Start(start) => return Ok(arena.object([reader.element(&start, 0)?])),
            Event::Eof => return Err(invalid("it has no element")),
            _ => {}
        }
    }
}

fn invalid(cause: impl Display) -> Error {
    error!("not valid XML: {cause}")
}

fn decoded(bytes: &[u8]) -> Result<Cow<'_, str>> {
    str::from_utf8(bytes).map(Cow::from).or_else(|_| {
        let declaration = bytes.split(|&byte| byte == b'>').next().unwrap_or_default();
        if !String::from_utf8_lossy(declaration).to_ascii_uppercase().contains("ISO-8859-1") {
            return Err(invalid("it is not UTF-8, and doesn't declare ISO-8859-1"));
        }
        Ok(bytes.iter().copied().map(char::from).collect())
    })
}

struct Reader<'a, 't> {
    arena: &'a Arena,
    events: quick_xml::Reader<&'t [u8]>,
    cast: bool,
}

impl<'a> Reader<'a, '_> {
    fn element(&mut self, start: &BytesStart, depth: usize) -> Result<Entry<'a>> {
        if depth >= limits::MAX_JSON_DEPTH {
            bail!("the XML is nested more than {} levels deep", limits::MAX_JSON_DEPTH);
        }
        self.arena.check()?;
        let mut members = BTreeMap::<_, Vec<_>>::new();
        for attribute in start.html_attributes().with_checks(false) {
            let attribute = attribute.map_err(invalid)?;
            let key = self.arena.extend(ATTRIBUTE_MARK, attribute.key.local_name().into_inner().as_bytes());
            members.insert(key, vec![self.scalar(&unescaped(&attribute.value))]);
        }
        // Of several runs of text between child elements, the last is kept.
        let (mut run, mut text) = (String::new(), None);
        loop {
            match self.events.read_event().map_err(invalid)? {
                Event::Text(piece) => run += &piece.xml10_content(),
                Event::CData(piece) => run += &piece.xml10_content(),
                Event::GeneralRef(name) => run += &unescaped(&format!("&{};", name.xml10_content())),
                Event::Start(child) => {
                    text = self.take_text(&mut run).or(text);
                    let Entry { key, value } = self.element(&child, depth + 1)?;
                    members.entry(key).or_default().push(value);
                }
                Event::End(_) => break,
                Event::Eof => return Err(invalid(format_args!("<{}> is not closed", start.local_name()))),
                _ => {}
            }
        }
        let text = self.take_text(&mut run).or(text);
        let value = if members.is_empty() {
            text.unwrap_or(Value::str(""))
        } else {
            let entries = members.into_iter().map(|(key, values)| match values[..] {
                [only] => Entry::new(key, only),
                _ => Entry::new(key, self.arena.array(values)),
            });
            self.arena.object(entries.chain(text.map(|text| Entry::new(TEXT_KEY, text))))
        };
        Ok(Entry::new(self.arena.bytes(start.local_name().into_inner().as_bytes()), value))
    }

    fn take_text(&self, run: &mut String) -> Option<Value<'a>> {
        Some(std::mem::take(run).trim_ascii()).filter(|text| !text.is_empty()).map(|text| self.scalar(text))
    }

    fn scalar(&self, text: &str) -> Value<'a> {
        let cast = self.cast.then(|| match text {
            "t" | "T" | "true" | "True" | "TRUE" => Some(Value::Bool(true)),
            "f" | "F" | "false" | "False" | "FALSE" => Some(Value::Bool(false)),
            _ => number::parse_float(text.as_bytes()).filter(|float| float.is_finite()).map(Value::Float),
        });
        cast.flatten().unwrap_or_else(|| self.arena.string(text.as_bytes()))
    }
}

/// Entities that XML doesn't define are left as they are.
fn unescaped(text: &str) -> Cow<'_, str> {
    unescape(text).unwrap_or(text.into())
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;

    fn as_json(xml: &[u8], cast: bool) -> Result<String> {
        let mut out = Vec::new();
        json::write(parse_xml(&Arena::new(), Value::Bytes(xml), cast)?, &mut out)?;
        Ok(String::from_utf8(out).unwrap())
    }

    #[test]
    fn gathers_repeats_attributes_and_text() {
        let xml = b"<!-- log --><x:log n=2> <at>1.5</at><at/><at ok='true'> a &amp; <![CDATA[<b>]]>&deg;</at></x:log>";
        assert_eq!(
            as_json(xml, true).unwrap(),
            r##"{"log":{"-n":2,"at":[1.5,"",{"#text":"a & <b>&deg;","-ok":true}]}}"##
        );
        assert_eq!(
            as_json(b"<?xml version='1.0' encoding='iso-8859-1'?><a>1\xb0</a>", false).unwrap(),
            r#"{"a":"1°"}"#
        );
    }

    #[test]
    fn refuses_broken_documents() {
        for xml in [&b"plain"[..], b"<a><b></a>", b"<a>", b"<a>\xff</a>"] {
            assert!(as_json(xml, false).is_err(), "{xml:?}");
        }
    }
}
