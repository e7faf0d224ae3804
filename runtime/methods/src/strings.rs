//! Searching, cutting and joining text. Given bytes, these give bytes.

use memchr::memmem;
use pipesmith_core::{Arena, Result, Value, bail, error};

use crate::runes::{self, Runes};
use crate::{Within, like};

#[inline]
pub fn has_prefix<'a>(_: &'a Arena, target: Value<'a>, value: &[u8]) -> Result<Value<'a>> {
    Ok(Value::Bool(target.as_text()?.starts_with(value)))
}

#[inline]
pub fn has_suffix<'a>(_: &'a Arena, target: Value<'a>, value: &[u8]) -> Result<Value<'a>> {
    Ok(Value::Bool(target.as_text()?.ends_with(value)))
}

pub fn index_of<'a>(_: &'a Arena, target: Value<'a>, value: &[u8]) -> Result<Value<'a>> {
    Ok(crate::position(find(target.as_text()?, value)))
}

#[inline]
pub(crate) fn find(text: &[u8], part: &[u8]) -> Option<usize> {
    match *part {
        [byte] => memchr::memchr(byte, text),
        _ => memmem::find(text, part),
    }
}

/// The text between the delimiters, which must not be empty.
fn pieces<'a>(text: &'a [u8], delimiter: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find(text, delimiter);
        rest = end.map(|end| &text[end + delimiter.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

pub fn split<'a>(arena: &'a Arena, target: Value<'a>, delimiter: &[u8]) -> Result<Value<'a>> {
    let text = target.as_text()?;
    if delimiter.is_empty() {
        return crate::gather(arena, Runes(text).map(|(_, bytes)| like(target, bytes)));
    }
    crate::gather(arena, pieces(text, delimiter).map(|piece| like(target, piece)))
}

pub fn join<'a>(arena: &'a Arena, target: Value<'a>, delimiter: Option<&[u8]>) -> Result<Value<'a>> {
    let (items, delimiter) = (target.as_array()?, delimiter.unwrap_or_default());
    let mut length = 0_usize;
    for (index, item) in items.iter().enumerate() {
        length = length.saturating_add(item.as_text().in_item(index)?.len() + delimiter.len());
    }
    arena.reserve(length)?;
    let mut joined = arena.vec(length);
    for item in items {
        joined.extend_from_slice_copy(item.as_text()?);
        joined.extend_from_slice_copy(delimiter);
    }
    Ok(Value::String(&joined.into_bump_slice()[..length.saturating_sub(delimiter.len())]))
}

pub fn repeat<'a>(arena: &'a Arena, target: Value<'a>, count: i64) -> Result<Value<'a>> {
    let count = usize::try_from(count).map_err(|_| error!("the count is negative"))?;
    let text = target.as_text()?;
    let length = text.len().saturating_mul(count);
    arena.reserve(length)?;
    let repeated = arena.filled(length, 0);
    repeated.chunks_exact_mut(text.len().max(1)).for_each(|copy| copy.copy_from_slice(text));
    Ok(like(target, repeated))
}

pub fn replace_all<'a>(arena: &'a Arena, target: Value<'a>, old: &[u8], new: &[u8]) -> Result<Value<'a>> {
    Ok(like(target, replaced(arena, target.as_text()?, old, new)?))
}

pub fn replace_all_many<'a>(arena: &'a Arena, target: Value<'a>, values: &[Value<'a>]) -> Result<Value<'a>> {
    let (pairs, []) = values.as_chunks() else { bail!("the last of `values` has no replacement") };
    let mut text = target.as_text()?;
    for &[old, new] in pairs {
        text = replaced(arena, text, old.spelled(arena)?, new.spelled(arena)?)?;
    }
    Ok(like(target, text))
}

fn replaced<'a>(arena: &'a Arena, text: &'a [u8], old: &[u8], new: &[u8]) -> Result<&'a [u8]> {
    if old.is_empty() {
        let pieces = || [&[][..]].into_iter().chain(Runes(text).map(|(_, bytes)| bytes)).chain([&[][..]]);
        return interleaved(arena, pieces(), new, text.len(), pieces().count() - 1);
    }
    match pieces(text, old).count() - 1 {
        0 => Ok(text),
        found => interleaved(arena, pieces(text, old), new, text.len() - found * old.len(), found),
    }
}

/// Joins pieces of `kept` bytes in all, with `filler` in each of the `gaps` between them.
fn interleaved<'a>(
    arena: &'a Arena,
    mut pieces: impl Iterator<Item = &'a [u8]>,
    filler: &[u8],
    kept: usize,
    gaps: usize,
) -> Result<&'a [u8]> {
    let length = gaps.saturating_mul(filler.len()).saturating_add(kept);
    arena.reserve(length)?;
    let mut out = arena.vec(length);
    out.extend_from_slice_copy(pieces.next().unwrap_or_default());
    for piece in pieces {
        out.extend_from_slice_copy(filler);
        out.extend_from_slice_copy(piece);
    }
    Ok(out.into_bump_slice())
}

pub fn reverse<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let text = target.as_text()?;
    arena.reserve(text.len())?;
    if matches!(target, Value::Bytes(_)) || text.is_ascii() {
        let reversed = arena.slice(text);
        reversed.reverse();
        return Ok(like(target, reversed));
    }
    let mut reversed = arena.vec(text.len());
    Runes(text).rev().for_each(|(rune, _)| runes::push(&mut reversed, rune));
    Ok(Value::String(reversed.into_bump_slice()))
}

pub fn trim<'a>(_: &'a Arena, target: Value<'a>, cutset: Option<&[u8]>) -> Result<Value<'a>> {
    let cut = |(rune, _): (char, &[u8])| match cutset {
        Some(cutset) => Runes(cutset).any(|(member, _)| member == rune),
        None => rune.is_whitespace(),
    };
    let mut text = target.as_text()?;
    let mut runes = Runes(text);
    while runes.next().is_some_and(cut) {
        text = runes.0;
    }
    runes = Runes(text);
    while runes.next_back().is_some_and(cut) {
        text = runes.0;
    }
    Ok(like(target, text))
}

pub fn trim_prefix<'a>(_: &'a Arena, target: Value<'a>, prefix: &[u8]) -> Result<Value<'a>> {
    Ok(target.as_text()?.strip_prefix(prefix).map_or(target, |rest| like(target, rest)))
}

pub fn trim_suffix<'a>(_: &'a Arena, target: Value<'a>, suffix: &[u8]) -> Result<Value<'a>> {
    Ok(target.as_text()?.strip_suffix(suffix).map_or(target, |rest| like(target, rest)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn an_empty_pattern_matches_between_characters() {
        assert_eq!(on(r#""aé""#, |arena, text| replace_all(arena, text, b"", b"-")), r#""-a-é-""#);
        assert_eq!(on(r#""""#, |arena, text| replace_all(arena, text, b"", b"-")), r#""-""#);
        assert_eq!(on(r#""aé""#, |arena, text| split(arena, text, b"")), r#"["a","é"]"#);
        assert_eq!(on(r#""""#, |arena, text| split(arena, text, b",")), r#"[""]"#);
    }

    #[test]
    fn matches_do_not_overlap() {
        assert_eq!(on(r#""aaaaa""#, |arena, text| replace_all(arena, text, b"aa", b"b")), r#""bba""#);
    }

    #[test]
    fn trimming_goes_by_character() {
        assert_eq!(on(r#""\u00a0\u000b a b\u2003""#, |arena, text| trim(arena, text, None)), r#""a b""#);
        assert_eq!(on(r#""éèé""#, |arena, text| trim(arena, text, Some("é".as_bytes()))), r#""è""#);
    }

    #[test]
    fn a_huge_count_is_refused_unless_there_is_nothing_to_repeat() {
        assert!(on(r#""ab""#, |arena, text| repeat(arena, text, i64::MAX)).contains("MiB of memory"));
        assert_eq!(on(r#""""#, |arena, text| repeat(arena, text, i64::MAX)), r#""""#);
    }
}
