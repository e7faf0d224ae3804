//! Text as Go's engine sees it, with each invalid byte as U+FFFD.

use std::borrow::Cow;

const REPLACEMENT: &[u8] = "\u{fffd}".as_bytes();
const GROWTH: usize = REPLACEMENT.len() - 1;

pub(crate) struct Subject<'t> {
    pub text: Cow<'t, [u8]>,
    replacements: Vec<Replacement>,
}

/// Where an invalid byte was in the original text, and where its replacement starts.
struct Replacement {
    original: usize,
    repaired: usize,
}

impl<'t> Subject<'t> {
    pub fn unchanged(text: &'t [u8]) -> Self {
        Self { text: Cow::Borrowed(text), replacements: Vec::new() }
    }

    pub fn repaired(text: &'t [u8]) -> Self {
        if text.is_ascii() || str::from_utf8(text).is_ok() {
            return Self::unchanged(text);
        }
        let (mut repaired, mut replacements) = (Vec::with_capacity(text.len()), Vec::new());
        for chunk in text.utf8_chunks() {
            repaired.extend_from_slice(chunk.valid().as_bytes());
            for _ in chunk.invalid() {
                let original = repaired.len() - GROWTH * replacements.len();
                replacements.push(Replacement { original, repaired: repaired.len() });
                repaired.extend_from_slice(REPLACEMENT);
            }
        }
        Self { text: Cow::Owned(repaired), replacements }
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        offset - GROWTH * self.replacements.partition_point(|at| at.repaired < offset)
    }

    pub fn repaired_offset(&self, original: usize) -> usize {
        original + GROWTH * self.replacements.partition_point(|at| at.original < original)
    }
}
