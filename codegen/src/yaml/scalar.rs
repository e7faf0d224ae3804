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

const BLANKS: [char; 4] = [' ', '\t', '\n', '\r'];

/// Pairs a scalar's value with its source. YAML folds, strips and adds blanks, but every other
/// character of the one stands for exactly one of the other. What the mask hid is put back.
pub(super) fn locate(value: &str, style: ScalarKind, span: Span, source: &str) -> Text {
    let quoted = matches!(style, ScalarKind::SingleQuoted | ScalarKind::DoubleQuoted);
    let start = (span.start + u32::from(quoted)).min(span.end) as usize;
    let mut visible = visible_characters(source.get(start..span.end as usize).unwrap_or_default(), style);
    let mut restored = String::with_capacity(value.len());
    let mut anchors = vec![(0, start as u32)];
    for character in value.chars() {
        let Some((at, written)) = (!BLANKS.contains(&character)).then(|| visible.next()).flatten() else {
            restored.push(character);
            continue;
        };
        let (here, there) = (restored.len() as u32, (start + at) as u32);
        if anchors.last().is_some_and(|&(last_here, last_there)| last_there + (here - last_here) != there) {
            anchors.push((here, there));
        }
        restored.push(if character == '_' && PUNCTUATION.contains(&written) { written } else { character });
    }
    Text::new(restored.into(), span, anchors)
}

/// Where each character that is not a blank starts, and what is written there.
fn visible_characters(raw: &str, style: ScalarKind) -> impl Iterator<Item = (usize, char)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let (at, rest) = (next, raw.get(next..)?);
            let written = rest.chars().next()?;
            let (length, is_blank) = match (style, written) {
                (ScalarKind::DoubleQuoted, '\\') => escape(&rest[1..]),
                (ScalarKind::SingleQuoted, '\'') => (2, false),
                _ => (written.len_utf8(), BLANKS.contains(&written)),
            };
            next += length;
            if !is_blank {
                return Some((at, written));
            }
        }
    })
}

/// The length of the escape whose backslash came before `rest`, and whether it gives only blanks.
fn escape(rest: &str) -> (usize, bool) {
    let digits = match rest.chars().next() {
        Some('x') => 2,
        Some('u') => 4,
        Some('U') => 8,
        letter => return (2, matches!(letter, Some(' ' | '\t' | '\n' | 't' | 'n' | 'r'))),
    };
    match rest.get(1..=digits).and_then(|hex| u32::from_str_radix(hex, 16).ok()) {
        // JSON writes some characters as a pair of escapes.
        Some(0xD800..0xDC00) => (12, false),
        code => {
            (2 + digits, code.and_then(char::from_u32).is_some_and(|character| BLANKS.contains(&character)))
        }
    }
}
