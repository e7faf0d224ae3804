//! What each verb does with each kind of value.

use pipesmith_core::{Result, Timestamp, Value};
use pipesmith_methods::escapes;
use pipesmith_methods::runes::Runes;

use super::Printer;

impl<'a> Printer<'a> {
    pub(super) fn argument(&mut self, value: Value<'a>, verb: char) -> Result<()> {
        match (value, verb) {
            (Value::Null, 'T' | 'v') => self.pad(go_type(value).as_bytes()),
            (_, 'T') => self.value(Value::str(go_type(value)), 's')?,
            (Value::Null, _) => self.mismatch(value, verb)?,
            _ => self.value(value, verb)?,
        }
        Ok(())
    }

    pub(super) fn with_type(&mut self, value: Value<'a>) -> Result<()> {
        self.write(go_type(value));
        if let Value::Null = value {
            return Ok(());
        }
        self.write("=");
        self.value(value, 'v')
    }

    fn mismatch(&mut self, value: Value<'a>, verb: char) -> Result<()> {
        self.write(&format!("%!{verb}("));
        self.with_type(value)?;
        self.write(")");
        Ok(())
    }

    fn value(&mut self, value: Value<'a>, verb: char) -> Result<()> {
        self.check_size()?;
        let suited = match value {
            Value::Null | Value::Deleted | Value::Nothing => {
                self.write(if self.spec.as_source { "interface {}(nil)" } else { "<nil>" });
                return Ok(());
            }
            Value::Bool(flag) => matches!(verb, 't' | 'v').then(|| self.pad(flag.to_string().as_bytes())),
            Value::Int(int) => self.integer(int < 0, int.unsigned_abs(), verb),
            Value::Uint(uint) => self.integer(false, uint, verb),
            Value::Float(float) => self.float(float, verb),
            Value::Number(text) => self.string(text, verb).or_else(|| self.payload_number(value, verb)),
            Value::String(text) => self.string(text, verb),
            Value::Timestamp(time) => self.string(&go_time(time), verb),
            Value::Bytes(bytes) if "sqxX".contains(verb) => self.string(bytes, verb),
            Value::Bytes(bytes) => {
                return self.members(value, bytes.iter().map(|&byte| (None, Value::Int(byte.into()))), verb);
            }
            Value::Array(items) => return self.members(value, items.iter().map(|&item| (None, item)), verb),
            Value::Object(entries) => {
                return self.members(value, entries.iter().map(|entry| (Some(entry.key), entry.value)), verb);
            }
        };
        suited.map_or_else(|| self.mismatch(value, verb), Ok)
    }

    /// Go takes a payload's number for a string, and misprints it under `%d` or `%f`.
    fn payload_number(&mut self, number: Value, verb: char) -> Option<()> {
        match number.numeric() {
            _ if "eEfFgG".contains(verb) => self.float(number.as_float().ok()?, verb),
            Value::Int(int) => self.integer(int < 0, int.unsigned_abs(), verb),
            _ => self.integer(
                false,
                str::from_utf8(number.to_text(self.arena).ok()?).ok()?.parse().ok()?,
                verb,
            ),
        }
    }

    fn members(
        &mut self,
        whole: Value,
        members: impl Iterator<Item = (Option<&'a [u8]>, Value<'a>)>,
        verb: char,
    ) -> Result<()> {
        let (name, open, separator, close) = match whole {
            _ if self.spec.as_source => (go_type(whole), "{", ", ", "}"),
            Value::Object(_) => ("map", "[", " ", "]"),
            _ => ("", "[", " ", "]"),
        };
        self.write(name);
        self.write(open);
        for (index, (key, value)) in members.enumerate() {
            self.write(if index == 0 { "" } else { separator });
            if let Some(key) = key {
                self.value(Value::String(key), verb)?;
                self.write(":");
            }
            self.value(value, verb)?;
        }
        self.write(close);
        Ok(())
    }

    /// `None` if the verb is not for strings.
    fn string(&mut self, text: &[u8], verb: char) -> Option<()> {
        let shown = self.spec.precision.map_or(text, |characters| first_characters(text, characters));
        match verb {
            'q' if self.spec.sharp && fits_backquotes(shown) => self.pad(&[b"`", shown, b"`"].concat()),
            'q' | 'v' if verb == 'q' || self.spec.as_source => self.pad(self.quoted(shown).as_bytes()),
            's' | 'v' => self.pad(shown),
            'x' | 'X' => self.hex(&text[..text.len().min(self.spec.precision.unwrap_or(usize::MAX))], verb),
            _ => return None,
        }
        Some(())
    }

    /// In Go's quoting. The `+` flag escapes everything beyond ASCII.
    pub(super) fn quoted(&self, text: &[u8]) -> String {
        let quoted = String::from_utf8_lossy(escapes::quoted(self.arena, text));
        if !self.spec.plus {
            return quoted.into_owned();
        }
        let escaped = |character: char| match u32::from(character) {
            code @ 0x80..=0xffff => format!("\\u{code:04x}"),
            code @ 0x10000.. => format!("\\U{code:08x}"),
            _ => character.into(),
        };
        quoted.chars().map(escaped).collect()
    }

    fn hex(&mut self, bytes: &[u8], verb: char) {
        let mut text = String::new();
        for (index, byte) in bytes.iter().enumerate() {
            text += if self.spec.space && index > 0 { " " } else { "" };
            text += if self.spec.sharp && (self.spec.space || index == 0) { "0x" } else { "" };
            text += &format!("{byte:02x}");
        }
        self.pad(if verb == 'X' { text.to_ascii_uppercase() } else { text }.as_bytes());
    }
}

fn first_characters(text: &[u8], count: usize) -> &[u8] {
    &text[..Runes(text).take(count).map(|(_, bytes)| bytes.len()).sum()]
}

fn fits_backquotes(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| {
        !text.contains(|c: char| (c.is_ascii_control() && c != '\t') || "`\u{feff}".contains(c))
    })
}

fn go_type(value: Value) -> &'static str {
    match value {
        Value::Null => "<nil>",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int64",
        Value::Uint(_) => "uint64",
        Value::Float(_) => "float64",
        Value::Number(_) => "json.Number",
        Value::String(_) => "string",
        Value::Bytes(_) => "[]uint8",
        Value::Timestamp(_) => "time.Time",
        Value::Array(_) => "[]interface {}",
        Value::Object(_) => "map[string]interface {}",
        Value::Deleted => "value.Delete",
        Value::Nothing => "value.Nothing",
    }
}

/// Such as `2030-06-09 16:05:00.25 +0200 CEST`.
fn go_time(time: &Timestamp) -> Vec<u8> {
    let mut wall = Vec::new();
    Timestamp::utc(time.seconds.saturating_add(time.offset.into()), time.nanos).write_rfc3339(&mut wall);
    let wall = String::from_utf8_lossy(&wall).replace('T', " ").replace('Z', "");
    let minutes = time.offset.abs() / 60;
    let offset = format!("{}{:02}{:02}", if time.offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60);
    let name = if time.abbreviation.is_empty() { &offset } else { time.abbreviation };
    format!("{wall} {offset} {name}").into_bytes()
}
