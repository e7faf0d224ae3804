//! `slug`.

use pipesmith_core::{Arena, Result, Value};

pub fn slug<'a>(arena: &'a Arena, target: Value<'a>, language: &[u8]) -> Result<Value<'a>> {
    let language = language.to_ascii_lowercase();
    let (and, at) = symbol_words(&language);
    let mut slug = Vec::new();
    for character in String::from_utf8_lossy(target.as_text()?).chars() {
        let spelt = match (character, &language[..]) {
            ('"' | '\'' | '’', _) => "",
            ('&', _) => and,
            ('@', _) => at,
            ('ä' | 'Ä', b"de" | b"deu") => "ae",
            ('ö' | 'Ö', b"de" | b"deu") => "oe",
            ('ü' | 'Ü', b"de" | b"deu") => "ue",
            ('ø' | 'Ø', b"nb" | b"nob" | b"nn" | b"nno") => "oe",
            ('å' | 'Å', b"nb" | b"nob" | b"nn" | b"nno") => "aa",
            _ => deunicode::deunicode_char(character)
                .filter(|spelt| !spelt.is_empty() || !character.is_ascii())
                .unwrap_or("-"),
        };
        for byte in spelt.bytes() {
            if byte.is_ascii_alphanumeric() || (byte == b'_' && !slug.is_empty()) {
                slug.push(byte.to_ascii_lowercase());
            } else if slug.last().is_some_and(|&last| last != b'-') {
                slug.push(b'-');
            }
        }
    }
    while slug.pop_if(|last| b"-_".contains(last)).is_some() {}
    Ok(arena.string(&slug))
}

/// The words for `&` and `@`, which are English unless the language is known.
fn symbol_words(language: &[u8]) -> (&'static str, &'static str) {
    match language {
        b"cs" | b"ces" => ("a", "zavinac"),
        b"de" | b"deu" => ("und", "an"),
        b"es" | b"spa" => ("y", "en"),
        b"fi" | b"fin" => ("ja", "at"),
        b"fr" | b"fra" => ("et", "arobase"),
        b"gr" | b"el" | b"ell" => ("kai", "-"),
        b"id" | b"idn" | b"ind" => ("dan", "-"),
        b"it" | b"ita" => ("e", "chiocciola"),
        b"nb" | b"nob" | b"nn" | b"nno" => ("og", "at"),
        b"nl" | b"nld" => ("en", "at"),
        b"pl" | b"pol" => ("i", "na"),
        b"pt" | b"prt" | b"por" | b"pt-br" => ("e", "em"),
        b"ro" | b"rou" => ("si", "-"),
        b"sl" | b"slv" => ("in", "-"),
        b"sv" | b"swe" => ("och", "snabel a"),
        b"tr" | b"tur" => ("ve", "et"),
        _ => ("and", "at"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_symbols_in_the_language() {
        let arena = Arena::new();
        for (language, expected) in [("en", "kohls-and-sohne-9"), ("de", "kohls-und-soehne-9")] {
            let slug = slug(&arena, Value::str(" _Kohl's & Söhne\t#9!"), language.as_bytes()).unwrap();
            assert_eq!(String::from_utf8_lossy(slug.as_text().unwrap()), expected);
        }
    }
}
