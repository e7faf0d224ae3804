//! `format_xml`.

use pipesmith_core::{Arena, Entry, Result, Value, bail};
use quick_xml::escape::escape;

use crate::{ATTRIBUTE_MARK, TEXT_KEY};

pub fn format_xml<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    indent: &[u8],
    no_indent: bool,
    root_tag: Option<&[u8]>,
) -> Result<Value<'a>> {
    target.check_extent()?;
    let mut writer = Writer { arena, indent: (!no_indent).then_some(indent), out: Vec::new() };
    match (root_tag, target.as_object()?) {
        (None, &[Entry { key, value }]) if is_element(key) && !matches!(value, Value::Array(_)) => {
            writer.element(key, value, 0)?
        }
        _ => writer.element(root_tag.unwrap_or(b"doc"), target, 0)?,
    }
    Ok(Value::Bytes(arena.bytes(&writer.out)))
}

fn is_element(key: &[u8]) -> bool {
    !key.starts_with(ATTRIBUTE_MARK) && key != TEXT_KEY
}

/// A key becomes markup, so it must not be able to hold any.
fn checked(name: &[u8]) -> Result<&[u8]> {
    if name.is_empty() || name.iter().any(|byte| *byte <= b' ' || b"<>&\"'=/!?".contains(byte)) {
        bail!("`{}` can't be a name in XML; rename it with map_each_key", String::from_utf8_lossy(name));
    }
    Ok(name)
}

struct Writer<'a, 'i> {
    arena: &'a Arena,
    indent: Option<&'i [u8]>,
    out: Vec<u8>,
}

impl<'a> Writer<'a, '_> {
    fn element(&mut self, name: &[u8], value: Value<'a>, depth: usize) -> Result<()> {
        let (entries, text) = match value {
            Value::Array(items @ [_, ..]) => {
                return items.iter().try_for_each(|&item| self.element(name, item, depth));
            }
            Value::Array(_) => (&[][..], None),
            Value::Object(entries) => (entries, value.get(TEXT_KEY)),
            _ => (&[][..], Some(value)),
        };
        if depth > 0 {
            self.new_line(depth)?;
        }
        self.write(&[b"<", checked(name)?]);
        for entry in entries {
            if let Some(attribute) = entry.key.strip_prefix(ATTRIBUTE_MARK) {
                self.write(&[
                    b" ",
                    checked(attribute)?,
                    b"=\"",
                    self.escaped(Some(entry.value))?.as_bytes(),
                    b"\"",
                ]);
            }
        }
        let text = self.escaped(text)?;
        let mut children = entries.iter().filter(|entry| is_element(entry.key)).peekable();
        if text.is_empty() && children.peek().is_none() {
            self.write(&[b"/>"]);
            return Ok(());
        }
        self.write(&[b">", text.as_bytes()]);
        if children.peek().is_some() {
            children.try_for_each(|child| self.element(child.key, child.value, depth + 1))?;
            self.new_line(depth)?;
        }
        self.write(&[b"</", name, b">"]);
        Ok(())
    }

    fn escaped(&self, value: Option<Value<'a>>) -> Result<String> {
        Ok(match value {
            None | Some(Value::Null) => String::new(),
            Some(value) => escape(String::from_utf8_lossy(value.to_text(self.arena)?)).into_owned(),
        })
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        self.arena.reserve(self.out.len())?;
        if let Some(indent) = self.indent {
            self.write(&[b"\n", &indent.repeat(depth)]);
        }
        Ok(())
    }

    fn write(&mut self, pieces: &[&[u8]]) {
        pieces.iter().for_each(|piece| self.out.extend_from_slice(piece));
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;

    fn as_xml(document: &str) -> Result<String> {
        let arena = Arena::new();
        let xml = format_xml(&arena, json::parse(document.as_bytes(), &arena)?, b" ", false, None)?;
        Ok(String::from_utf8_lossy(xml.as_text()?).into_owned())
    }

    #[test]
    fn repeats_arrays_and_adds_a_root_if_needed() {
        assert_eq!(
            as_xml(r##"{"-n":2,"at":[null,{"#text":"a<b","-ok":true},{"m":1}]}"##).unwrap(),
            "<doc n=\"2\">\n <at/>\n <at ok=\"true\">a&lt;b</at>\n <at>\n  <m>1</m>\n </at>\n</doc>"
        );
    }

    #[test]
    fn a_key_cannot_become_markup() {
        assert!(as_xml(r#"{"a><b":1}"#).is_err());
    }
}
