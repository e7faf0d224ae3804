//! Finds where each character of a decoded scalar stands in its file.

use granit_parser::ScalarKind;

use crate::env;
use crate::source::{Span, Text};

/// Hides the YAML punctuation inside each `${..}`, byte for byte. Benthos replaces these before
/// it parses, so `[${A}]` and `${A:x #y}` are valid there.
pub(super) fn mask_variables(source: &str) -> String {
    let mut masked = source.to_owned();
    for (place, _) in env::references(source) {
        masked.replace_range(place.clone(), &source[place].replace(PUNCTUATION, "_"));
    }
    masked
}

const PUNCTUATION: [char; 7] = ['{', '}', '[', ']', ',', ':', '#'];

/// Walks a scalar's value beside its source. The value only ever leaves out quotes, indentation
/// and line breaks, or shortens an escape. What the mask hid is put back on the way.
pub(super) fn locate(value: &str, style: ScalarKind, span: Span, source: &str) -> Text {
    let quoted = matches!(style, ScalarKind::SingleQuoted | ScalarKind::DoubleQuoted);
    let end = span.end as usize;
    let mut at = (span.start as usize + usize::from(quoted)).min(end);
    let mut restored = String::with_capacity(value.len());
    let mut anchors = vec![(0, at as u32)];
    for wanted in value.chars() {
        let (skipped, character, length) =
            next_character(source.get(at..end).unwrap_or_default(), wanted, style);
        at += skipped;
        if anchors.last().is_some_and(|&(here, there)| there as usize + restored.len() - here as usize != at)
        {
            anchors.push((restored.len() as u32, at as u32));
        }
        restored.push(character);
        at += length;
    }
    Text::new(restored.into(), span, anchors)
}

/// How much of `raw` comes before the source of `wanted`, what it really is, and its length there.
fn next_character(raw: &str, wanted: char, style: ScalarKind) -> (usize, char, usize) {
    for (at, found) in raw.char_indices() {
        if style == ScalarKind::DoubleQuoted && found == '\\' {
            match raw.as_bytes().get(at + 1) {
                Some(b'\n') => continue,
                Some(b'x') => return (at, wanted, 4),
                Some(b'u') => return (at, wanted, 6),
                Some(b'U') => return (at, wanted, 10),
                _ => return (at, wanted, 2),
            }
        }
        match (found, wanted) {
            ('\'', '\'') if style == ScalarKind::SingleQuoted => return (at, wanted, 2),
            ('\n', ' ') => return (at, wanted, 1),
            (_, '_') if PUNCTUATION.contains(&found) => return (at, found, 1),
            _ if found == wanted => return (at, wanted, found.len_utf8()),
            (' ' | '\t' | '\n', _) => {}
            _ => return (at, wanted, 0),
        }
    }
    (0, wanted, 0)
}
