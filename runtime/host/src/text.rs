//! Text as people save it: with a byte order mark, as UTF-16, or in a Windows code page.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::log_warn;

pipesmith_core::choices! {
    pub enum Encoding {
        Utf8 = "utf-8",
        Utf16Le = "utf-16le",
        Utf16Be = "utf-16be",
        Latin1 = "latin-1",
        Windows1252 = "windows-1252",
    }
}

const MARKS: [(&[u8], Encoding); 3] =
    [(b"\xEF\xBB\xBF", Encoding::Utf8), (b"\xFF\xFE", Encoding::Utf16Le), (b"\xFE\xFF", Encoding::Utf16Be)];

/// Bytes 0x80 to 0x9F, the only ones in which Windows-1252 differs from Latin-1.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}', '\u{90}',
    '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

const BLOCK_BYTES: usize = 32 << 10;

/// Gives its source as UTF-8, without a byte order mark. UTF-8 itself passes through unchanged.
pub struct Reader<R> {
    source: R,
    encoding: Encoding,
    at_start: bool,
    undecoded: Vec<u8>,
    decoded: io::Cursor<Vec<u8>>,
    /// Present while UTF-8 is only assumed.
    doubt: Option<Doubt>,
}

impl<R: Read> Reader<R> {
    pub fn new(source: R) -> Self {
        Self::named(source, "")
    }

    /// Takes unmarked text for UTF-8, and warns once if it isn't. `name` is the file's path, or empty.
    pub fn named(source: R, name: &str) -> Self {
        let doubt = Some(Doubt { name: name.to_owned(), ..Doubt::default() });
        Self { doubt, ..Self::with_encoding(source, Encoding::Utf8) }
    }

    /// `encoding` holds unless a byte order mark says otherwise.
    pub fn with_encoding(source: R, encoding: Encoding) -> Self {
        Self {
            source,
            encoding,
            at_start: true,
            undecoded: Vec::new(),
            decoded: io::Cursor::default(),
            doubt: None,
        }
    }

    /// Returns false at the end of the source.
    fn fill(&mut self) -> io::Result<bool> {
        let mut block = [0; BLOCK_BYTES];
        let count = self.source.read(&mut block)?;
        self.undecoded.extend_from_slice(&block[..count]);
        Ok(count > 0)
    }

    /// Returns false while the bytes so far may yet become a mark.
    fn read_mark(&mut self) -> bool {
        if let Some((mark, encoding)) = MARKS.iter().find(|(mark, _)| self.undecoded.starts_with(mark)) {
            self.undecoded.drain(..mark.len());
            self.encoding = *encoding;
        } else if MARKS.iter().any(|(mark, _)| mark.starts_with(&self.undecoded)) {
            return false;
        }
        self.at_start = false;
        true
    }

    fn decode(&mut self, ended: bool) -> Vec<u8> {
        let bytes = std::mem::take(&mut self.undecoded);
        let windows = |byte: u8| WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80))).copied();
        let text: String = match self.encoding {
            Encoding::Utf8 => return bytes,
            Encoding::Latin1 => bytes.into_iter().map(char::from).collect(),
            Encoding::Windows1252 => {
                bytes.into_iter().map(|byte| windows(byte).unwrap_or(byte.into())).collect()
            }
            Encoding::Utf16Le => self.decode_utf16(&bytes, u16::from_le_bytes, ended),
            Encoding::Utf16Be => self.decode_utf16(&bytes, u16::from_be_bytes, ended),
        };
        text.into_bytes()
    }

    fn decode_utf16(&mut self, bytes: &[u8], unit: fn([u8; 2]) -> u16, ended: bool) -> String {
        let mut pairs = bytes.as_chunks::<2>().0;
        if let [before @ .., last] = pairs
            && !ended
            && (0xD800..0xDC00).contains(&unit(*last))
        {
            pairs = before;
        }
        let characters = char::decode_utf16(pairs.iter().copied().map(unit));
        let mut text: String =
            characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        match &bytes[pairs.len() * 2..] {
            [_] if ended => text.push(char::REPLACEMENT_CHARACTER),
            rest => self.undecoded.extend_from_slice(rest),
        }
        text
    }

    fn read_decoded(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.decoded.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if !self.at_start && matches!(self.encoding, Encoding::Utf8) {
                return self.source.read(buffer);
            }
            let ended = !self.fill()?;
            if ended && self.undecoded.is_empty() {
                return Ok(0);
            }
            if !self.at_start || self.read_mark() || ended {
                self.decoded = io::Cursor::new(self.decode(ended));
            }
        }
    }
}

impl<R: Read> Read for Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_decoded(buffer)?;
        if let Some(doubt) = &mut self.doubt
            && let Some(fault) = doubt.examine(&buffer[..count])
        {
            doubt.warn(&fault);
            self.doubt = None;
        }
        Ok(count)
    }
}

/// Watches text for signs that it isn't UTF-8.
#[derive(Default)]
struct Doubt {
    name: String,
    offset: usize,
    /// Whether the last read ended inside a character.
    split: bool,
}

impl Doubt {
    fn examine(&mut self, bytes: &[u8]) -> Option<String> {
        if self.offset == 0 && matches!(bytes, [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]) {
            return Some("looks like UTF-16 without a byte order mark".to_owned());
        }
        let continued = bytes.iter().take(3).take_while(|&&byte| self.split && byte >> 6 == 0b10).count();
        let start = self.offset + continued;
        self.offset += bytes.len();
        let fault = simdutf8::compat::from_utf8(&bytes[continued..]).err();
        self.split = fault.is_some() || (self.split && continued == bytes.len());
        let at = start + fault.filter(|fault| fault.error_len().is_some())?.valid_up_to();
        Some(format!("is not UTF-8 at byte {at}, and may be Latin-1"))
    }

    fn warn(&self, fault: &str) {
        // Connections have no name, and are too many to warn of each.
        static WARNED_OF_UNNAMED: AtomicBool = AtomicBool::new(false);
        let name = match self.name.as_str() {
            "" if WARNED_OF_UNNAMED.swap(true, Relaxed) => return,
            "" => "the input",
            name => name,
        };
        log_warn!("{name} {fault}; save it as UTF-8, or set `encoding` on a `lines` scanner");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads `bytes` cut in two at every place, and expects one result.
    fn read(bytes: &[u8], encoding: Encoding) -> Vec<u8> {
        let mut results: Vec<_> = (0..=bytes.len())
            .map(|cut| {
                let mut text = Vec::new();
                Reader::with_encoding(bytes[..cut].chain(&bytes[cut..]), encoding)
                    .read_to_end(&mut text)
                    .unwrap();
                text
            })
            .collect();
        results.dedup();
        assert_eq!(results.len(), 1);
        results.remove(0)
    }

    #[test]
    fn a_mark_chooses_the_encoding() {
        let text = "a€😀\r\n";
        let marked = format!("\u{FEFF}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.as_bytes(), &little, &big] {
            assert_eq!(read(bytes, Encoding::Latin1), text.as_bytes());
        }
    }

    #[test]
    fn only_what_is_not_utf_8_raises_a_doubt() {
        for size in 1..5 {
            let mut doubt = Doubt::default();
            assert_eq!("aé€😀😀é".as_bytes().chunks(size).find_map(|read| doubt.examine(read)), None);
            assert!(doubt.examine(b"caf\xE9!").unwrap().starts_with("is not UTF-8 at byte 19"));
        }
        assert!(Doubt::default().examine(b"{\0}\0").unwrap().contains("UTF-16"));
    }

    #[test]
    fn unmarked_bytes_follow_the_given_encoding() {
        assert_eq!(read(b"\xEF\xBB", Encoding::Utf8), b"\xEF\xBB");
        assert_eq!(read(b"caf\xE9 \x80", Encoding::Windows1252), "café €".as_bytes());
        assert_eq!(read(b"a\0b", Encoding::Utf16Le), "a\u{FFFD}".as_bytes());
    }
}
