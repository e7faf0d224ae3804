//! Writes values as JSON.

use crate::{Result, Value, arena, bail, limits, number};

#[derive(Clone, Copy, Debug, Default)]
pub struct Style<'a> {
    /// Escapes `<`, `>` and `&`.
    pub escape_html: bool,
    /// Puts each member on a line of its own, after this once for each level.
    pub indent: Option<&'a [u8]>,
}

/// Appends `value` as a payload: compact, with `<`, `>` and `&` left alone. A failure appends nothing.
pub fn write(value: Value, out: &mut Vec<u8>) -> Result<()> {
    write_faithfully(value, out).map(drop)
}

/// As [`write`], and tells whether parsing the text gives a value that behaves as `value` does.
pub fn write_faithfully(value: Value, out: &mut Vec<u8>) -> Result<bool> {
    Writer::run(value, Style::default(), out)
}

pub fn write_styled(value: Value, style: Style, out: &mut Vec<u8>) -> Result<()> {
    Writer::run(value, style, out).map(drop)
}

/// Appends `text` in quotes, as [`write`] does.
pub fn write_string(text: &[u8], out: &mut Vec<u8>) {
    quote(text, false, out);
}

struct Writer<'w> {
    out: &'w mut Vec<u8>,
    style: Style<'w>,
    limit: usize,
    faithful: bool,
}

impl Writer<'_> {
    fn run(value: Value, style: Style, out: &mut Vec<u8>) -> Result<bool> {
        let start = out.len();
        let limit = start.saturating_add(limits::max_working_bytes());
        let mut writer = Writer { out, style, limit, faithful: true };
        writer.value(value, 0).inspect_err(|_| writer.out.truncate(start))?;
        Ok(writer.faithful)
    }

    fn value(&mut self, value: Value, depth: usize) -> Result<()> {
        if self.out.len() > self.limit {
            return Err(arena::exhausted());
        }
        match value {
            Value::Null | Value::Deleted | Value::Nothing => self.out.extend_from_slice(b"null"),
            Value::Bool(bool) => self.out.extend_from_slice(if bool { b"true" } else { b"false" }),
            Value::Int(int) => number::write_int(int, self.out),
            Value::Number(text) => self.out.extend_from_slice(text),
            Value::String(text) => self.faithful &= quote(text, self.style.escape_html, self.out),
            Value::Uint(uint) => number::write_uint(uint, self.out),
            Value::Float(float) if !float.is_finite() => bail!("JSON cannot hold NaN or an infinite number"),
            Value::Float(float) => number::write_json_float(float, self.out),
            Value::Bytes(bytes) => write_base64(bytes, self.out),
            Value::Timestamp(timestamp) => {
                self.out.push(b'"');
                timestamp.write_rfc3339(self.out);
                self.out.push(b'"');
            }
            Value::Array(_) | Value::Object(_) if depth == limits::MAX_VALUE_DEPTH => {
                bail!("the value is nested too deep")
            }
            Value::Array(items) => {
                self.out.push(b'[');
                for (index, item) in items.iter().enumerate() {
                    self.separate(index > 0, depth + 1);
                    self.value(*item, depth + 1)?;
                }
                if !items.is_empty() {
                    self.separate(false, depth);
                }
                self.out.push(b']');
            }
            Value::Object(entries) => {
                self.out.push(b'{');
                for (index, entry) in entries.iter().enumerate() {
                    self.separate(index > 0, depth + 1);
                    self.faithful &= quote(entry.key, self.style.escape_html, self.out);
                    self.out.extend_from_slice(if self.style.indent.is_some() { b": " } else { b":" });
                    self.value(entry.value, depth + 1)?;
                }
                if !entries.is_empty() {
                    self.separate(false, depth);
                }
                self.out.push(b'}');
            }
        }
        self.faithful &=
            !matches!(value, Value::Uint(_) | Value::Float(_) | Value::Bytes(_) | Value::Timestamp(_));
        Ok(())
    }

    fn separate(&mut self, comma: bool, depth: usize) {
        if comma {
            self.out.push(b',');
        }
        if let Some(indent) = self.style.indent {
            self.out.push(b'\n');
            (0..depth).for_each(|_| self.out.extend_from_slice(indent));
        }
    }
}

fn quote(text: &[u8], escape_html: bool, out: &mut Vec<u8>) -> bool {
    let mut valid = true;
    out.push(b'"');
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' => out.extend_from_slice(&[b'\\', character as u8]),
                '\x08' => out.extend_from_slice(b"\\b"),
                '\x0c' => out.extend_from_slice(b"\\f"),
                '\n' => out.extend_from_slice(b"\\n"),
                '\r' => out.extend_from_slice(b"\\r"),
                '\t' => out.extend_from_slice(b"\\t"),
                '<' | '>' | '&' if !escape_html => out.push(character as u8),
                '\0'..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                    out.extend_from_slice(format!("\\u{:04x}", u32::from(character)).as_bytes());
                }
                _ => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        valid &= chunk.invalid().is_empty();
        chunk.invalid().iter().for_each(|_| out.extend_from_slice(b"\\ufffd"));
    }
    out.push(b'"');
    valid
}

fn write_base64(bytes: &[u8], out: &mut Vec<u8>) {
    const ALPHABET: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    out.push(b'"');
    for group in bytes.chunks(3) {
        let bits =
            group.iter().zip([16, 8, 0]).fold(0, |bits, (&byte, shift)| bits | usize::from(byte) << shift);
        let digit = |index| if index <= group.len() { ALPHABET[bits >> (18 - 6 * index) & 63] } else { b'=' };
        out.extend_from_slice(&[0, 1, 2, 3].map(digit));
    }
    out.push(b'"');
}
