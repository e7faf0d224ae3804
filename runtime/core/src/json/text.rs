//! Decodes the inside of a JSON string.

use crate::Arena;

const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(super) fn escape(text: &[u8]) -> Option<(char, usize)> {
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
                return Some((character, 6));
            }
            let pair = code_unit(&text[6..]).and_then(|low| char::decode_utf16([unit, low]).next()?.ok());
            return Some(pair.map_or((char::REPLACEMENT_CHARACTER, 6), |character| (character, 12)));
        }
    };
    Some((character, 2))
}

fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// Resolves escapes, and replaces each byte that is not UTF-8.
pub(super) fn decode<'a>(raw: &'a [u8], arena: &'a Arena) -> &'a [u8] {
    let mut rest = if simdutf8::basic::from_utf8(raw).is_ok() { raw } else { repair(raw, arena) };
    let mut decoded = arena.vec(0);
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        decoded.reserve(rest.len());
        decoded.extend_from_slice_copy(&rest[..backslash]);
        let (character, length) = escape(&rest[backslash..]).unwrap_or(('\\', 1));
        decoded.extend_from_slice_copy(character.encode_utf8(&mut [0; 4]).as_bytes());
        rest = &rest[backslash + length..];
    }
    if decoded.is_empty() {
        return rest;
    }
    decoded.extend_from_slice_copy(rest);
    decoded.into_bump_slice()
}

#[cold]
fn repair<'a>(raw: &[u8], arena: &'a Arena) -> &'a [u8] {
    let bad_bytes: usize = raw.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let mut repaired = arena.vec(raw.len() + bad_bytes * (REPLACEMENT.len() - 1));
    for chunk in raw.utf8_chunks() {
        repaired.extend_from_slice_copy(chunk.valid().as_bytes());
        chunk.invalid().iter().for_each(|_| repaired.extend_from_slice_copy(REPLACEMENT));
    }
    repaired.into_bump_slice()
}
