//! Source files, places in them, and text that remembers where it came from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From here to the end of `other`.
    pub fn to(self, other: Self) -> Self {
        if self.file != other.file {
            return self;
        }
        Self { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    pub text: Arc<str>,
    /// False for text that came from an argument or a macro.
    pub on_disk: bool,
    line_starts: Vec<u32>,
}

/// A place as editors count it, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl File {
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_at(offset as usize);
        let before = self.text.get(self.line_starts[line - 1] as usize..offset as usize).unwrap_or_default();
        Position { line, column: before.chars().count() + 1 }
    }

    /// The line that holds a byte, counted from 1.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset)
    }

    /// The bytes of a line, counted from 1, without its line break.
    pub fn line(&self, line: usize) -> Range<usize> {
        let end = self.line_starts.get(line).map_or(self.text.len(), |&next| next as usize - 1);
        self.line_starts[line - 1] as usize..end
    }
}

#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<File>,
}

impl Sources {
    pub fn add(&mut self, path: &Path, text: &str, on_disk: bool) -> Text {
        let text: Arc<str> = text.replace("\r\n", "\n").into();
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let span = Span::new(FileId(self.files.len() as u32), 0..text.len());
        self.files.push(File { path: path.to_owned(), text: text.clone(), on_disk, line_starts });
        Text::new(text, span, vec![(0, 0)])
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> &[File] {
        &self.files
    }

    pub fn position(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }

    pub fn snippet(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.range()).unwrap_or_default()
    }
}

/// Decoded text, such as a YAML scalar without its quotes and indentation, that can give the place
/// in the file of any part of itself.
#[derive(Clone, Debug)]
pub struct Text {
    value: Arc<str>,
    span: Span,
    /// Pairs of an offset here and the offset in the file, wherever the two stop running in step.
    anchors: Arc<[(u32, u32)]>,
    is_literal: bool,
}

impl Text {
    pub(crate) fn new(value: Arc<str>, span: Span, anchors: Vec<(u32, u32)>) -> Self {
        Self { value, span, anchors: anchors.into(), is_literal: false }
    }

    /// Text that no file holds, all of which is blamed on `span`.
    pub fn at(value: &str, span: Span) -> Self {
        Self::new(value.into(), span, Vec::new())
    }

    /// The same text, in which `${..}` is neither a variable nor an escape.
    pub(crate) fn literal(self) -> Self {
        Self { is_literal: true, ..self }
    }

    pub(crate) fn is_literal(&self) -> bool {
        self.is_literal
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    pub fn span(&self) -> Span {
        self.span
    }

    pub fn span_of(&self, range: Range<usize>) -> Span {
        if self.anchors.is_empty() {
            return self.span;
        }
        let start = self.file_offset(range.start);
        let end = if range.end > range.start { self.file_offset(range.end - 1) + 1 } else { start };
        Span { file: self.span.file, start: start.min(self.span.end), end: end.min(self.span.end) }
    }

    fn file_offset(&self, offset: usize) -> u32 {
        let after = self.anchors.partition_point(|&(here, _)| here as usize <= offset);
        let (here, there) = self.anchors[after.saturating_sub(1)];
        there + (offset as u32).saturating_sub(here)
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.value)
    }
}

/// Reads a file's bytes as people save them: UTF-8 or UTF-16, with or without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    // Without any LF, it is CR that ends the lines.
    characters(bytes).map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

fn characters(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or("it is not valid UTF-16".to_owned())
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
                let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
                format!("line {line} is in another encoding than UTF-8, perhaps Latin-1; save it as UTF-8")
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unicode_encoding_reads_alike() {
        let text = "a: é\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [[b"\xEF\xBB\xBF", text.as_bytes()].concat(), [b"\xFF\xFE", &little[..]].concat()];
        for bytes in marked.into_iter().chain([[b"\xFE\xFF", &big[..]].concat(), little, big]) {
            assert_eq!(decode(&bytes).as_deref(), Ok(text));
        }
    }

    #[test]
    fn latin_1_is_named_with_its_line() {
        assert!(decode(b"a: 1\nb: caf\xE9\n").unwrap_err().starts_with("line 2 is in another encoding"));
    }

    #[test]
    fn columns_count_characters() {
        let mut sources = Sources::default();
        let text = sources.add(Path::new("a"), "x\r\né = y", false);
        assert_eq!(sources.position(text.span_of(7..8)), Position { line: 2, column: 5 });
    }
}
