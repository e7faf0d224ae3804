//! Reads one row of CSV.

/// A field costs memory even when it is empty.
const MAX_FIELDS: usize = 1 << 20;

pub(super) struct Dialect {
    /// One character.
    pub delimiter: Vec<u8>,
    pub lazy_quotes: bool,
}

/// The fields of a row, in buffers that the next row reuses.
#[derive(Default)]
pub(super) struct Row {
    text: Vec<u8>,
    ends: Vec<usize>,
    /// What is wrong with it. The fields are then those before the fault.
    pub fault: Option<&'static str>,
}

impl Row {
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.iter().enumerate().map(move |(index, &end)| &self.text[start(index)..end])
    }

    /// Reads the row that `input` starts with, and gives its length, or `None` if it may go on.
    /// `input` ends with a line break, unless it is `all` that there is.
    pub fn read(&mut self, input: &[u8], all: bool, dialect: &Dialect) -> Option<usize> {
        self.text.clear();
        self.ends.clear();
        self.fault = None;
        let mut rest = input;
        loop {
            rest = match rest.strip_prefix(b"\"") {
                Some(quoted) => self.read_quoted(quoted, all, dialect)?,
                None => self.read_bare(rest, dialect),
            };
            if self.ends.len() == MAX_FIELDS {
                self.fault = Some("the row has more than the limit of 1,048,576 fields");
            }
            if self.fault.is_none() {
                self.ends.push(self.text.len());
                if let Some(next) = rest.strip_prefix(&*dialect.delimiter) {
                    rest = next;
                    continue;
                }
            }
            return Some(
                input.len() - rest.len() + memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1),
            );
        }
    }

    fn read_bare<'a>(&mut self, input: &'a [u8], dialect: &Dialect) -> &'a [u8] {
        let mut candidates = memchr::memchr3_iter(dialect.delimiter[0], b'\n', b'\r', input);
        let (field, rest) =
            input.split_at(candidates.find(|&at| dialect.ends_field(&input[at..])).unwrap_or(input.len()));
        if !dialect.lazy_quotes && field.contains(&b'"') {
            self.fault = Some("an unquoted field holds a quote; `lazy_quotes: true` allows that");
        }
        self.text.extend_from_slice(field);
        rest
    }

    fn read_quoted<'a>(&mut self, mut input: &'a [u8], all: bool, dialect: &Dialect) -> Option<&'a [u8]> {
        while let Some(at) = memchr::memchr2(b'"', b'\r', input) {
            let mark = input[at];
            self.text.extend_from_slice(&input[..at]);
            input = &input[at + 1..];
            match (mark, input) {
                (b'\r', [b'\n', ..]) => continue,
                (b'"', [b'"', rest @ ..]) => input = rest,
                (b'"', _) if dialect.ends_field(input) => return Some(input),
                (b'"', _) if !dialect.lazy_quotes => {
                    self.fault =
                        Some("a quote within quotes is not doubled; `lazy_quotes: true` allows that");
                    return Some(input);
                }
                _ => {}
            }
            self.text.push(mark);
        }
        self.text.extend_from_slice(input);
        self.fault = (!dialect.lazy_quotes).then_some("a quote is never closed");
        all.then_some(&[])
    }
}

impl Dialect {
    fn ends_field(&self, text: &[u8]) -> bool {
        matches!(text, [] | [b'\r'] | [b'\n', ..] | [b'\r', b'\n', ..]) || text.starts_with(&self.delimiter)
    }
}
