//! Changing case one character for one, with no regard for context.

use pipesmith_core::{Arena, Result, Value};

use crate::like;
use crate::runes::{self, Runes};

pub fn lowercase<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    recased(arena, target, u8::to_ascii_lowercase, |rune| rune.to_lowercase().next().unwrap_or(rune))
}

pub fn uppercase<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    recased(arena, target, u8::to_ascii_uppercase, upper)
}

fn upper(rune: char) -> char {
    let mut full = rune.to_uppercase();
    let single = match u32::from(rune) {
        _ if full.len() == 1 => full.next(),
        // Of the letters whose full form is longer, only Greek with an iota below has a simple one too.
        code @ 0x1f80..=0x1faf => char::from_u32(code | 8),
        code @ (0x1fb3 | 0x1fc3 | 0x1ff3) => char::from_u32(code + 9),
        _ => None,
    };
    single.unwrap_or(rune)
}

#[inline(always)]
fn recased<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    ascii: fn(&u8) -> u8,
    any: fn(char) -> char,
) -> Result<Value<'a>> {
    let text = target.as_text()?;
    arena.reserve(text.len())?;
    if text.is_ascii() {
        return Ok(like(target, arena.generate(text.len(), |index| ascii(&text[index]))));
    }
    let mut out = arena.vec(text.len());
    Runes(text).for_each(|(rune, _)| runes::push(&mut out, any(rune)));
    Ok(like(target, out.into_bump_slice()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn no_letter_becomes_two() {
        assert_eq!(on(r#""ßﬁᾀᾳı""#, uppercase), r#""ßﬁᾈᾼI""#);
        assert_eq!(on(r#""İΟΔΟΣ""#, lowercase), r#""iοδοσ""#);
    }
}
