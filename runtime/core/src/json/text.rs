//! Decodes the inside of a JSON string.

use crate::Arena;

const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();
/// The length of an escape that spells a UTF-16 code unit.
const UNIT_BYTES: usize = br"\u0000".len();

/// Whether the backslash that `text` starts with begins a valid escape.
#[inline]
pub(super) fn starts_with_escape(text: &[u8]) -> bool {
    matches!(text.get(1), Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't'))
        || code_unit(text).is_some()
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let character = match *text.get(1)? {
        byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let unit = code_unit(text)?;
            if let Some(character) = char::from_u32(unit.into()) {
                return Some((character, UNIT_BYTES));
            }
            let pair =
                code_unit(&text[UNIT_BYTES..]).and_then(|low| char::decode_utf16([unit, low]).next()?.ok());
            return Some(match pair {
                Some(character) => (character, 2 * UNIT_BYTES),
                None => (char::REPLACEMENT_CHARACTER, UNIT_BYTES),
            });
        }
    };
    Some((character, 2))
}

fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Resolves escapes and, unless `raw` is known to be UTF-8, replaces each byte that is not.
#[inline]
pub(super) fn decode<'a>(raw: &'a [u8], is_utf8: bool, arena: &'a Arena) -> &'a [u8] {
    let text = if is_utf8 { raw } else { repair(raw, arena) };
    if text.contains(&b'\\') { unescape(text, arena) } else { text }
}

fn unescape<'a>(mut rest: &[u8], arena: &'a Arena) -> &'a [u8] {
    let mut decoded = arena.vec(rest.len());
    while let Some(&byte) = rest.first() {
        let length = if byte == b'\\'
            && let Some((character, length)) = escape(rest)
        {
            decoded.extend(character.encode_utf8(&mut [0; 4]).bytes());
            length
        } else {
            let length = memchr::memchr(b'\\', &rest[1..]).map_or(rest.len(), |backslash| backslash + 1);
            decoded.extend_from_slice_copy(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    decoded.into_bump_slice()
}

#[cold]
fn repair<'a>(raw: &'a [u8], arena: &'a Arena) -> &'a [u8] {
    let bad_bytes: usize = raw.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    if bad_bytes == 0 {
        return raw;
    }
    let mut repaired = arena.vec(raw.len() + bad_bytes * (REPLACEMENT.len() - 1));
    for chunk in raw.utf8_chunks() {
        repaired.extend_from_slice_copy(chunk.valid().as_bytes());
        chunk.invalid().iter().for_each(|_| repaired.extend_from_slice_copy(REPLACEMENT));
    }
    repaired.into_bump_slice()
}
