//! `format_yaml`, laid out as Go's library does it.

use std::cmp::Ordering;

use base64::prelude::{BASE64_STANDARD, Engine};
use pipesmith_core::{Arena, Entry, Result, Value};

use crate::scalar;

const INDENT: usize = 4;
/// The width of `- `, `? ` and `: `.
const INDICATOR: usize = 2;
const LONGEST_SIMPLE_KEY: usize = 128;
/// Strings to us, but booleans to readers of YAML 1.1.
const OLD_BOOLEANS: [&str; 16] =
    ["y", "Y", "yes", "Yes", "YES", "n", "N", "no", "No", "NO", "on", "On", "ON", "off", "Off", "OFF"];

pub fn format_yaml<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    target.check_extent()?;
    let mut writer = Writer { arena, out: String::new() };
    writer.node(target, Place::Root)?;
    Ok(Value::Bytes(arena.bytes(writer.out.as_bytes())))
}

/// What precedes a node on its line, and the column where that starts.
#[derive(Clone, Copy)]
enum Place {
    Root,
    AfterKey(usize),
    AfterIndicator(usize),
}

impl Place {
    /// The column of the node's members, or of its lines of text.
    fn inner_column(self) -> usize {
        match self {
            Self::Root => 0,
            Self::AfterKey(column) => (column / INDENT + 1) * INDENT,
            Self::AfterIndicator(column) => column + INDICATOR,
        }
    }
}

struct Writer<'a> {
    arena: &'a Arena,
    out: String,
}

impl<'a> Writer<'a> {
    /// Writes a node and ends its last line.
    fn node(&mut self, value: Value<'a>, place: Place) -> Result<()> {
        self.arena.reserve(self.out.len())?;
        let column = place.inner_column();
        match value {
            Value::Bytes(bytes) => {
                self.arena.reserve(bytes.len() * size_of::<Value>())?;
                self.node(self.arena.array(bytes.iter().map(|&byte| Value::Int(byte.into()))), place)?;
            }
            Value::Array(items @ [_, ..]) => {
                for (index, &item) in items.iter().enumerate() {
                    self.start_member(index, place);
                    self.indicated('-', item, column)?;
                }
            }
            Value::Object(entries @ [_, ..]) => {
                let mut entries = entries.to_vec();
                entries.sort_by(|left, right| natural_order(left.key, right.key));
                for (index, entry) in entries.into_iter().enumerate() {
                    self.start_member(index, place);
                    self.entry(entry, column)?;
                }
            }
            _ => {
                if let Place::AfterKey(_) = place {
                    self.out.push(' ');
                }
                match value {
                    Value::String(text) if let Some(text) = fit_for_block(text) => self.block(text, place)?,
                    _ => self.out.extend([&self.inline(value)?, "\n"]),
                }
            }
        }
        Ok(())
    }

    fn start_member(&mut self, index: usize, place: Place) {
        match (index, place) {
            (0, Place::AfterKey(_)) => self.out.push('\n'),
            (0, _) => return,
            _ => {}
        }
        self.indent(place.inner_column());
    }

    fn indent(&mut self, column: usize) {
        self.out.extend(std::iter::repeat_n(' ', column));
    }

    fn indicated(&mut self, indicator: char, value: Value<'a>, column: usize) -> Result<()> {
        self.out.extend([indicator, ' ']);
        self.node(value, Place::AfterIndicator(column))
    }

    fn entry(&mut self, Entry { key, value }: Entry<'a>, column: usize) -> Result<()> {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains(&b'\n') {
            self.indicated('?', Value::String(key), column)?;
            self.indent(column);
            return self.indicated(':', value, column);
        }
        self.out.extend([&self.inline(Value::String(key))?, ":"]);
        self.node(value, Place::AfterKey(column))
    }

    fn block(&mut self, text: &str, place: Place) -> Result<()> {
        let (outer, column) = match place {
            Place::Root => (0, INDENT),
            Place::AfterKey(outer) | Place::AfterIndicator(outer) => (outer, place.inner_column()),
        };
        self.out.push('|');
        if text.starts_with([' ', '\n']) {
            self.out += &(column - outer).to_string();
        }
        self.out += match text.strip_suffix('\n') {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+\n",
            Some(_) => "\n",
        };
        for line in text.split_terminator('\n') {
            self.arena.reserve(self.out.len())?;
            self.indent(if line.is_empty() { 0 } else { column });
            self.out.extend([line, "\n"]);
        }
        Ok(())
    }

    fn inline(&self, value: Value<'a>) -> Result<String> {
        Ok(match value {
            Value::String(bytes) => match str::from_utf8(bytes) {
                Ok(text) => self.string(text),
                Err(_) => format!("!!binary {}", BASE64_STANDARD.encode(bytes)),
            },
            Value::Float(float) if float.is_nan() => ".nan".into(),
            Value::Float(f64::INFINITY) => ".inf".into(),
            Value::Float(f64::NEG_INFINITY) => "-.inf".into(),
            Value::Array(_) => "[]".into(),
            Value::Deleted | Value::Nothing => "null".into(),
            _ => String::from_utf8_lossy(value.to_text(self.arena)?).into_owned(),
        })
    }

    fn string(&self, text: &str) -> String {
        let means_more =
            scalar::resolve(text, self.arena).is_some() || OLD_BOOLEANS.contains(&text) || is_base60(text);
        if means_more || !text.chars().all(is_printable) {
            double_quoted(text)
        } else if looks_like_syntax(text) {
            format!("'{}'", text.replace('\'', "''"))
        } else {
            text.to_owned()
        }
    }
}

fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn fit_for_block(text: &[u8]) -> Option<&str> {
    str::from_utf8(text).ok().filter(|text| {
        text.contains('\n')
            && !text.split('\n').any(|line| line.ends_with(' '))
            && !text.starts_with('\t')
            && text.chars().all(|character| is_printable(character) || "\n\t".contains(character))
    })
}

/// Such as `12:30`, which is a number in YAML 1.1.
fn is_base60(text: &str) -> bool {
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, others)) = whole.strip_prefix(['+', '-']).unwrap_or(whole).split_once(':') else {
        return false;
    };
    let sixtieths = |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    first.starts_with(|c: char| c.is_ascii_digit())
        && digits(first)
        && others.split(':').all(sixtieths)
        && digits(fraction)
}

fn looks_like_syntax(text: &str) -> bool {
    text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

fn double_quoted(text: &str) -> String {
    const ESCAPED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}";
    const LETTERS: &str = "0abtnvfre\"\\NLP";
    let mut out = String::from('"');
    for character in text.chars() {
        match (
            ESCAPED.chars().zip(LETTERS.chars()).find(|&(escaped, _)| escaped == character),
            u32::from(character),
        ) {
            (Some((_, letter)), _) => out.extend(['\\', letter]),
            _ if is_printable(character) => out.push(character),
            (_, code @ ..=0xff) => out += &format!("\\x{code:02X}"),
            (_, code @ ..=0xffff) => out += &format!("\\u{code:04X}"),
            (_, code) => out += &format!("\\U{code:08X}"),
        }
    }
    out + "\""
}

/// Symbols come before numbers, which go by value, and numbers before letters. Right after a number,
/// symbols come last.
fn natural_order(left: &[u8], right: &[u8]) -> Ordering {
    fn pieces(key: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8], usize)> {
        let mut after_number = false;
        key.chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit()).map(move |piece| {
            let significant = &piece[piece.iter().take_while(|&&byte| byte == b'0').count()..];
            let class = match piece[0] {
                b'0'..=b'9' => 1,
                b'A'..=b'Z' | b'a'..=b'z' | 0x80.. => 2,
                _ if after_number => 3,
                _ => 0,
            };
            after_number = class == 1;
            (class, significant.len(), significant, piece.len())
        })
    }
    pieces(left).cmp(pieces(right))
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;
    use crate::parse_yaml;

    fn as_yaml(document: &str) -> String {
        let arena = Arena::new();
        let value = json::parse(document.as_bytes(), &arena).unwrap();
        let yaml = format_yaml(&arena, value).unwrap();
        assert!(parse_yaml(&arena, yaml).unwrap().equals(value), "{document}");
        String::from_utf8(yaml.as_text().unwrap().to_vec()).unwrap()
    }

    #[test]
    fn lays_out_collections_and_leaves_payload_numbers_bare() {
        assert_eq!(
            as_yaml(r#"{"b10":[{"a":[1.50],"b":{}},[true,null]],"b9":"two\nlines"}"#),
            "b9: |-\n    two\n    lines\nb10:\n    - a:\n        - 1.50\n      b: {}\n    - - true\n      - null\n"
        );
    }

    #[test]
    fn quotes_only_what_would_be_misread() {
        assert_eq!(
            as_yaml(r#"["it's","7","no","12:30","","a: b","'q","\t"," x\n\n"]"#),
            "- it's\n- \"7\"\n- \"no\"\n- \"12:30\"\n- \"\"\n- 'a: b'\n- '''q'\n- \"\\t\"\n- |2+\n   x\n\n"
        );
    }
}
