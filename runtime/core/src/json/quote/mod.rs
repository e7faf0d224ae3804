//! Writes text as a JSON string.

#[cfg(target_arch = "x86_64")]
mod sse2;

/// Appends `text` in quotes, and tells whether it was valid UTF-8.
#[inline(always)]
pub(super) fn quote(text: &[u8], escape_html: bool, out: &mut Vec<u8>) -> bool {
    #[cfg(target_arch = "x86_64")]
    if !escape_html && sse2::quote_plain(text, out) {
        return true;
    }
    quote_any(text, escape_html, out)
}

#[inline(never)]
fn quote_any(text: &[u8], escape_html: bool, out: &mut Vec<u8>) -> bool {
    out.reserve(text.len() + 2);
    out.push(b'"');
    let is_utf8 = simdutf8::basic::from_utf8(text).is_ok();
    if is_utf8 {
        escape(text, escape_html, out);
    } else {
        for chunk in text.utf8_chunks() {
            escape(chunk.valid().as_bytes(), escape_html, out);
            chunk.invalid().iter().for_each(|_| out.extend_from_slice(br"\ufffd"));
        }
    }
    out.push(b'"');
    is_utf8
}

/// The first byte of U+2028 and U+2029, which end a line in JavaScript, and of many harmless characters.
const SEPARATOR_LEAD: u8 = 0xe2;

fn escape(mut rest: &[u8], escape_html: bool, out: &mut Vec<u8>) {
    const HEX: &[u8; 16] = b"0123456789abcdef";
    loop {
        let (plain, special) = rest.split_at(plain_length(rest, escape_html));
        out.extend_from_slice(plain);
        rest = match *special {
            [] => return,
            [SEPARATOR_LEAD, 0x80, last @ (0xa8 | 0xa9), ref after @ ..] => {
                out.extend_from_slice(if last == 0xa8 { br"\u2028" } else { br"\u2029" });
                after
            }
            [byte, ref after @ ..] => {
                match byte {
                    SEPARATOR_LEAD => out.push(byte),
                    b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
                    0x08 => out.extend_from_slice(br"\b"),
                    0x0c => out.extend_from_slice(br"\f"),
                    b'\n' => out.extend_from_slice(br"\n"),
                    b'\r' => out.extend_from_slice(br"\r"),
                    b'\t' => out.extend_from_slice(br"\t"),
                    _ => {
                        out.extend_from_slice(br"\u00");
                        out.extend_from_slice(&[HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
                    }
                }
                after
            }
        };
    }
}

/// How many bytes at the start of `text` are sure to need no escape.
#[inline]
fn plain_length(text: &[u8], escape_html: bool) -> usize {
    // With no early exits, the compiler tests a whole chunk at once.
    let is_special = |byte: u8| {
        let is_html = (byte == b'<') | (byte == b'>') | (byte == b'&');
        (byte < b' ') | (byte == b'"') | (byte == b'\\') | (byte == SEPARATOR_LEAD) | (is_html & escape_html)
    };
    let is_plain =
        |chunk: &&[u8; 16]| chunk.iter().fold(0, |any, &byte| any | u8::from(is_special(byte))) == 0;
    let skipped = 16 * text.as_chunks().0.iter().take_while(is_plain).count();
    skipped + text[skipped..].iter().take_while(|&&byte| !is_special(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_agrees_for_every_length_and_place() {
        for len in 0..50 {
            for place in 0..=len {
                for odd in [0, 0x1f, b' ', b'"', b'\\', b'<', 0x7f, 0x80, 0xff] {
                    let text: Vec<u8> =
                        (0..len).map(|at| if at == place { odd } else { b'#' + at }).collect();
                    let (mut fast, mut general) = (b"before".to_vec(), b"before".to_vec());
                    assert_eq!(quote(&text, false, &mut fast), quote_any(&text, false, &mut general));
                    assert_eq!(fast, general);
                }
            }
        }
    }

    #[test]
    fn escapes_only_what_go_does() {
        let quoted = |text: &[u8], escape_html| {
            let mut out = Vec::new();
            quote(text, escape_html, &mut out);
            String::from_utf8(out).unwrap()
        };
        assert_eq!(quoted(b"\x08\x0c\n\r\t\x01\"\\/<&>", false), r#""\b\f\n\r\t\u0001\"\\/<&>""#);
        assert_eq!(quoted(b"a long way before <&>", true), r#""a long way before \u003c\u0026\u003e""#);
        assert_eq!(quoted("\u{2028}€\u{2029}\u{fffd}".as_bytes(), false), "\"\\u2028€\\u2029\u{fffd}\"");
        assert_eq!(quoted(b"\xe2\x82!\xff", false), r#""\ufffd\ufffd!\ufffd""#);
    }
}
