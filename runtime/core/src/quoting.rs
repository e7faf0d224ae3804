//! The escapes of Go's quoted strings, which Bloblang's literals and `unquote` share.

/// Decodes what stands between two `quote`s, or gives the offset of the first thing that can't.
pub fn unescape(text: &[u8], quote: u8) -> Result<Vec<u8>, usize> {
    let mut out = Vec::with_capacity(text.len());
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        at += match byte {
            b'\\' => escape(&text[at + 1..], quote, &mut out).ok_or(at)? + 1,
            _ if byte == quote || byte == b'\n' => return Err(at),
            _ => {
                out.push(byte);
                1
            }
        };
    }
    Ok(out)
}

/// Decodes what follows a backslash, and gives its length.
fn escape(text: &[u8], quote: u8, out: &mut Vec<u8>) -> Option<usize> {
    let number = |digits: Option<&[u8]>, radix| {
        digits?.iter().try_fold(0, |number, &digit| Some(number * radix + char::from(digit).to_digit(radix)?))
    };
    let (byte, length) = match *text.first()? {
        b'a' => (0x07, 1),
        b'b' => (0x08, 1),
        b'f' => (0x0c, 1),
        b'n' => (b'\n', 1),
        b'r' => (b'\r', 1),
        b't' => (b'\t', 1),
        b'v' => (0x0b, 1),
        b'x' => (number(text.get(1..3), 16)?.try_into().ok()?, 3),
        b'0'..=b'7' => (number(text.get(..3), 8)?.try_into().ok()?, 3),
        letter @ (b'u' | b'U') => {
            let length = if letter == b'u' { 5 } else { 9 };
            let rune = char::from_u32(number(text.get(1..length), 16)?)?;
            out.extend_from_slice(rune.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(length);
        }
        byte if byte == b'\\' || byte == quote => (byte, 1),
        _ => return None,
    };
    out.push(byte);
    Some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_escape_is_decoded() {
        let decoded = unescape(br#"\a\v\\\"\x41\101\u00e9\U0001F600\xff"#, b'"').unwrap();
        assert_eq!(decoded, ["\x07\x0b\\\"AAé😀".as_bytes(), b"\xff"].concat());
    }

    #[test]
    fn the_first_fault_is_placed() {
        for text in
            [r"ab\/", r"ab\'", r"ab\400", r"ab\ud800", r"ab\UFFFFFFFF", r"ab\x4", r"ab\", "ab\"", "ab\n"]
        {
            assert_eq!(unescape(text.as_bytes(), b'"'), Err(2), "{text}");
        }
    }
}
