//! HTML's entities and tags.

use std::collections::HashMap;
use std::sync::LazyLock;

use pipesmith_core::{Arena, Result, Value};

/// By name, without the `&`. The oldest are there both with and without their `;`.
static ENTITIES: LazyLock<HashMap<&[u8], &str>> = LazyLock::new(|| {
    entities::ENTITIES.iter().map(|entity| (&entity.entity.as_bytes()[1..], entity.characters)).collect()
});
const LONGEST_WITHOUT_SEMICOLON: usize = 6;

/// HTML reads the numbers from 0x80 to 0x9f as Windows-1252.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Elements whose content is not text for reading.
const UNREAD: [&str; 9] =
    ["frameset", "iframe", "noembed", "noframes", "noscript", "object", "script", "style", "title"];

pub fn escape_html<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let mut out = Vec::new();
    escape(target.spelled(arena)?, &mut out);
    arena.reserve(out.len())?;
    Ok(arena.string(&out))
}

pub fn unescape_html<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    Ok(arena.string(&unescape(target.spelled(arena)?)))
}

/// What is left is still HTML: its text stays escaped, and preserved tags lose their attributes.
pub fn strip_html<'a>(arena: &'a Arena, target: Value<'a>, preserve: Option<&[Value]>) -> Result<Value<'a>> {
    let preserved =
        preserve.unwrap_or_default().iter().map(|name| name.as_text()).collect::<Result<Vec<_>>>()?;
    let (mut rest, mut out) = (target.as_text()?, Vec::new());
    loop {
        let opens_markup =
            |pair: &[u8]| pair[0] == b'<' && (pair[1].is_ascii_alphabetic() || b"/!?".contains(&pair[1]));
        let (text, markup) = rest.split_at(rest.windows(2).position(opens_markup).unwrap_or(rest.len()));
        escape(&unescape(text), &mut out);
        if markup.is_empty() {
            arena.reserve(out.len())?;
            return Ok(arena.string(&out));
        } else if markup.starts_with(b"<!--") {
            rest = position(&markup[2..], b"-->").map_or(&[], |end| &markup[end + 5..]);
            continue;
        }
        let tag;
        (tag, rest) = markup.split_at(tag_length(markup));
        let opening = if tag.starts_with(b"</") { "</" } else { "<" };
        let name =
            tag[opening.len()..].split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).next();
        let name = name.unwrap_or_default().to_ascii_lowercase();
        if UNREAD.iter().any(|unread| unread.as_bytes() == name) {
            if opening == "<" {
                rest = position(rest, &[b"</", &name[..]].concat()).map_or(&[], |end| &rest[end..]);
            }
        } else if preserved.iter().any(|kept| kept.eq_ignore_ascii_case(&name)) {
            out.extend([opening.as_bytes(), &name, if tag.ends_with(b"/>") { b"/>" } else { b">" }].concat());
        }
    }
}

fn position(text: &[u8], wanted: &[u8]) -> Option<usize> {
    text.windows(wanted.len()).position(|window| window.eq_ignore_ascii_case(wanted))
}

/// A `>` within an attribute's quotes doesn't end the tag.
fn tag_length(markup: &[u8]) -> usize {
    let (mut quote, mut after_equals) = (None, false);
    for (at, &byte) in markup.iter().enumerate() {
        match (quote, byte) {
            (None, b'>') => return at + 1,
            (None, b'"' | b'\'') if after_equals => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        after_equals = byte == b'=' || (after_equals && byte.is_ascii_whitespace());
    }
    markup.len()
}

fn escape(text: &[u8], out: &mut Vec<u8>) {
    for byte in text {
        out.extend_from_slice(match byte {
            b'<' => b"&lt;",
            b'>' => b"&gt;",
            b'&' => b"&amp;",
            b'\'' => b"&#39;",
            b'"' => b"&#34;",
            _ => std::slice::from_ref(byte),
        });
    }
}

fn unescape(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split(|&byte| byte == b'&');
    let mut out = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let mut buffer = [0; 4];
        let numbered = numbered(piece).map(|(character, rest)| (&*character.encode_utf8(&mut buffer), rest));
        let (characters, rest) = numbered.or_else(|| named(piece)).unwrap_or(("&", piece));
        out.extend(characters.as_bytes().iter().chain(rest));
    }
    out
}

fn numbered(text: &[u8]) -> Option<(char, &[u8])> {
    let (radix, text) = match text {
        [b'#', b'x' | b'X', rest @ ..] => (16, rest),
        _ => (10, text.strip_prefix(b"#")?),
    };
    let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let rest = &text[digits.clone().count()..];
    let character = match digits.reduce(|code, digit| code.saturating_mul(radix).saturating_add(digit))? {
        0 => None,
        code @ 0x80..=0x9f => WINDOWS_1252.chars().nth(code as usize - 0x80),
        code => char::from_u32(code),
    };
    Some((character.unwrap_or(char::REPLACEMENT_CHARACTER), rest.strip_prefix(b";").unwrap_or(rest)))
}

fn named(text: &[u8]) -> Option<(&'static str, &[u8])> {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let mut lengths = [letters + 1].into_iter().chain((2..=letters.min(LONGEST_WITHOUT_SEMICOLON)).rev());
    lengths.find_map(|length| Some((*ENTITIES.get(text.get(..length)?)?, &text[length..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unescapes_as_browsers_do() {
        let unescaped = unescape(b"&frac12;&#x9c;&#0;&#99999999999;&degC &&#; &nope;&#65");
        assert_eq!(String::from_utf8(unescaped).unwrap(), "½œ\u{fffd}\u{fffd}°C &&#; &nope;A");
    }

    #[test]
    fn strips_markup_and_what_is_not_for_reading() {
        let arena = Arena::new();
        let html = r#"<!-- <i> --><P title="a>b">1 < 2&nbsp;<B class=x>up</B><script>a<b</SCRIPT>!<br"#;
        let stripped = strip_html(&arena, Value::str(html), Some(&[Value::str("b")])).unwrap();
        assert_eq!(String::from_utf8_lossy(stripped.as_text().unwrap()), "1 &lt; 2\u{a0}<b>up</b>!");
    }
}
