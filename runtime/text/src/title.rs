//! Unicode title casing.

use pipesmith_core::{Arena, Result, Value};
use unicode_segmentation::UnicodeSegmentation;

/// What an uncased character does to the word that it is in.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Continues,
    /// Continues it, unless another like it comes next: an apostrophe, a full stop.
    Joins,
    Ends,
}

pub fn capitalize<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let mut out = Vec::new();
    for chunk in target.as_text()?.utf8_chunks() {
        out.extend_from_slice(title_case(chunk.valid()).as_bytes());
        out.extend_from_slice(chunk.invalid());
    }
    let text = arena.bytes(&out);
    Ok(if let Value::Bytes(_) = target { Value::Bytes(text) } else { Value::String(text) })
}

fn title_case(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut in_word, mut previous) = (false, Role::Ends);
    for (at, character) in text.char_indices() {
        if is_cased(character) {
            match character {
                _ if !in_word => push_title(character, &mut out),
                'Σ' if ends_word(&text[at + 'Σ'.len_utf8()..]) => out.push('ς'),
                _ => out.extend(character.to_lowercase()),
            }
            (in_word, previous) = (true, Role::Continues);
        } else {
            out.push(character);
            let role = role(character);
            in_word &= role != Role::Ends && (previous, role) != (Role::Joins, Role::Joins);
            previous = role;
        }
    }
    out
}

fn is_cased(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase() || !character.to_lowercase().eq([character])
}

fn ends_word(rest: &str) -> bool {
    !rest.strip_prefix(|next| role(next) == Role::Joins).unwrap_or(rest).starts_with(is_cased)
}

fn role(character: char) -> Role {
    let is_one_word = |text: String| text.split_word_bounds().count() == 1;
    match character {
        '0'..='9' | '_' => Role::Continues,
        '\'' | '.' | ':' => Role::Joins,
        _ if character.is_ascii() => Role::Ends,
        _ if is_one_word(format!("a{character}{character}a")) => Role::Continues,
        _ if is_one_word(format!("a{character}a")) => Role::Joins,
        _ => Role::Ends,
    }
}

fn push_title(character: char, out: &mut String) {
    match character {
        'Ǆ'..='ǆ' => out.push('ǅ'),
        'Ǉ'..='ǉ' => out.push('ǈ'),
        'Ǌ'..='ǌ' => out.push('ǋ'),
        'Ǳ'..='ǳ' => out.push('ǲ'),
        // Georgian has capitals, but never starts a word with one.
        'ა'..='ჿ' => out.push(character),
        _ => {
            let mut upper = character.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(char::to_lowercase));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_unicode_words() {
        assert_eq!(title_case("SHIP’S 2nd mate...aye b2b"), "Ship’s 2Nd Mate...Aye B2b");
        assert_eq!(title_case("ﬁord ǉeto ΦΑΡΟΣ 港port"), "Fiord ǈeto Φαρος 港Port");
    }
}
