//! Text as Go steps through it: by character, where each invalid byte counts as one U+FFFD.

/// Each character, with the bytes that it came from.
pub struct Runes<'a>(pub &'a [u8]);

const INVALID: (char, usize) = (char::REPLACEMENT_CHARACTER, 1);

#[inline]
fn first(text: &[u8]) -> Option<(char, usize)> {
    let &byte = text.first()?;
    if byte.is_ascii() {
        return Some((byte.into(), 1));
    }
    let valid = text[..text.len().min(4)].utf8_chunks().next()?.valid();
    Some(valid.chars().next().map_or(INVALID, |rune| (rune, rune.len_utf8())))
}

impl<'a> Iterator for Runes<'a> {
    type Item = (char, &'a [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (rune, length) = first(self.0)?;
        Some((rune, self.0.split_off(..length)?))
    }
}

impl DoubleEndedIterator for Runes<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let end = self.0.len();
        let whole =
            |length| first(&self.0[end - length..]).filter(|&found| found.1 == length && found != INVALID);
        let (rune, length) = (1..=end.min(4)).find_map(whole).unwrap_or(INVALID);
        Some((rune, self.0.split_off(end.checked_sub(length)?..)?))
    }
}

pub(crate) fn push(out: &mut pipesmith_core::ArenaVec<u8>, rune: char) {
    out.extend_from_slice_copy(rune.encode_utf8(&mut [0; 4]).as_bytes());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_directions_agree_on_broken_text() {
        let text = b"a\xc3\xa9\xe2\x82\xf0\x9f\x98\x80\x80\xef\xbf\xbd";
        let forward: Vec<_> = Runes(text).collect();
        assert_eq!(
            forward.iter().map(|found| found.0).collect::<String>(),
            "aé\u{fffd}\u{fffd}😀\u{fffd}\u{fffd}"
        );
        assert!(Runes(text).rev().eq(forward.into_iter().rev()));
    }
}
