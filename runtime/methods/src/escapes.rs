//! Go's quoting, and the escapes of a URL's query.

use pipesmith_core::{Arena, ArenaVec, Error, Result, Value, quoting};

use crate::runes::{self, Runes};

const LOWER_HEX: &[u8; 16] = b"0123456789abcdef";
const UPPER_HEX: &[u8; 16] = b"0123456789ABCDEF";

fn push_hex(out: &mut ArenaVec<u8>, prefix: &[u8], code: u32, digits: u32, alphabet: &[u8; 16]) {
    out.extend_from_slice_copy(prefix);
    out.extend((0..digits).rev().map(|place| alphabet[(code >> (4 * place)) as usize % 16]));
}

pub fn escape_url_query<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let text = target.spelled(arena)?;
    arena.reserve(text.len())?;
    let mut out = arena.vec(text.len());
    for &byte in text {
        match byte {
            b' ' => out.push(b'+'),
            b'-' | b'_' | b'.' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => out.push(byte),
            _ => push_hex(&mut out, b"%", byte.into(), 2, UPPER_HEX),
        }
    }
    Ok(Value::String(out.into_bump_slice()))
}

pub fn unescape_url_query<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let text = target.spelled(arena)?;
    let mut out = arena.vec(text.len());
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        let mut digit = || {
            let digit = bytes.next().and_then(|&digit| char::from(digit).to_digit(16));
            digit.ok_or_else(|| Error::new("a `%` is not followed by two hexadecimal digits"))
        };
        out.push(match byte {
            b'+' => b' ',
            b'%' => (digit()? * 16 + digit()?) as u8,
            _ => byte,
        });
    }
    Ok(Value::String(out.into_bump_slice()))
}

pub fn quote<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let text = target.spelled(arena)?;
    arena.reserve(text.len())?;
    Ok(Value::String(quoted(arena, text)))
}

/// As Go's `strconv.Quote`. The result is always UTF-8.
pub fn quoted<'a>(arena: &'a Arena, text: &[u8]) -> &'a [u8] {
    let mut out = arena.vec(text.len() + 2);
    out.push(b'"');
    for (rune, bytes) in Runes(text) {
        match (rune, bytes) {
            (_, &[byte @ (b'"' | b'\\')]) => out.extend([b'\\', byte]),
            (_, &[byte @ 0x07..=0x0d]) => out.extend([b'\\', b"abtnvfr"[usize::from(byte - 0x07)]]),
            (_, &[byte @ b' '..=b'~']) => out.push(byte),
            (_, &[byte]) => push_hex(&mut out, b"\\x", byte.into(), 2, LOWER_HEX),
            _ if is_printable(rune) => out.extend_from_slice_copy(bytes),
            (..='\u{ffff}', _) => push_hex(&mut out, b"\\u", rune.into(), 4, LOWER_HEX),
            _ => push_hex(&mut out, b"\\U", rune.into(), 8, LOWER_HEX),
        }
    }
    out.push(b'"');
    out.into_bump_slice()
}

/// Rust's `escape_debug` draws the same line as Go, for any character but a string's first.
fn is_printable(rune: char) -> bool {
    let mut pair = [b' '; 5];
    let length = 1 + rune.encode_utf8(&mut pair[1..]).len();
    str::from_utf8(&pair[..length]).is_ok_and(|pair| pair.escape_debug().count() == 2)
}

pub fn unquote<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let unquoted = match target.spelled(arena)? {
        [b'`', raw @ .., b'`'] if !raw.contains(&b'`') => {
            let mut out = arena.vec(raw.len());
            out.extend(raw.iter().filter(|&&byte| byte != b'\r'));
            Some(out.into_bump_slice())
        }
        [b'"', inside @ .., b'"'] => unescaped(arena, inside, b'"'),
        [b'\'', inside @ .., b'\''] => {
            unescaped(arena, inside, b'\'').filter(|text| Runes(text).count() <= 1)
        }
        _ => None,
    };
    unquoted.map(Value::String).ok_or_else(|| Error::new("the text is not a well-formed quoted string"))
}

fn unescaped<'a>(arena: &'a Arena, inside: &[u8], quote: u8) -> Option<&'a [u8]> {
    let mut valid = arena.vec(inside.len());
    Runes(inside).for_each(|(rune, _)| runes::push(&mut valid, rune));
    quoting::unescape(&valid, quote).ok().map(|text| arena.bytes(&text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn quoting_escapes_only_what_is_not_printable_and_is_undone() {
        let arena = Arena::new();
        let text = ["'\"\x07\x0b\x7f e\u{301}\u{a0}\u{200b}😀\u{e0001}".as_bytes(), b"\xff"].concat();
        let quoted = quote(&arena, Value::String(&text)).unwrap();
        let expected = "\"'\\\"\\a\\v\\x7f e\u{301}\\u00a0\\u200b😀\\U000e0001\\xff\"";
        assert_eq!(str::from_utf8(quoted.as_text().unwrap()), Ok(expected));
        assert_eq!(unquote(&arena, quoted).unwrap().as_text().unwrap(), text);
    }

    #[test]
    fn raw_strings_and_single_characters_are_unquoted() {
        assert_eq!(on(r#""`a\\n\r`""#, unquote), r#""a\\n""#);
        assert_eq!(on(r#""'é'""#, unquote), r#""é""#);
        assert_eq!(on(r#""'ab'""#, unquote), "the text is not a well-formed quoted string");
    }

    #[test]
    fn a_cut_off_percent_escape_fails() {
        assert_eq!(on(r#""50%2""#, unescape_url_query), "a `%` is not followed by two hexadecimal digits");
    }
}
