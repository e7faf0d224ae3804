//! Finds where the JSON values of a stream end.

use std::io::Read;

use pipesmith_core::{Arena, Bytes, Error, Message, Result, json};
use pipesmith_host::text;

use super::{Limit, Scanned, Window};

pub(super) struct Values<R> {
    window: Window<text::Reader<R>>,
    count: usize,
}

impl<R: Read> Values<R> {
    pub fn new(source: R, name: &str) -> Self {
        Self { window: Window::new(text::Reader::named(source, name)), count: 0 }
    }

    /// Skips white space, and gives the byte after it.
    pub fn peek(&mut self, out: &mut Scanned) -> Result<Option<u8>> {
        loop {
            let blank = self.window.bytes().len() - self.window.bytes().trim_ascii_start().len();
            self.window.skip(blank);
            if let Some(&byte) = self.window.bytes().first() {
                return Ok(Some(byte));
            }
            if !self.window.fill(out)? {
                return Ok(None);
            }
        }
    }

    /// Skips `mark` if it comes next.
    pub fn skip(&mut self, mark: u8, out: &mut Scanned) -> Result<bool> {
        let found = self.peek(out)? == Some(mark);
        self.window.skip(found.into());
        Ok(found)
    }

    /// The next value, written as a mapping would write it.
    pub fn rewritten(&mut self, out: &mut Scanned) -> Result<Message> {
        let (text, mut message) = (self.text(out)?, Message::default());
        Arena::with(|arena| message.set_document(json::parse(&text, arena)?))
            .map_err(|error| self.locate(error))?;
        Ok(message)
    }

    /// The next value, as it is written but without white space.
    pub fn compacted(&mut self, out: &mut Scanned) -> Result<Message> {
        let (text, mut nesting) = (self.text(out)?, Nesting::default());
        json::validate(&text).map_err(|error| self.locate(error))?;
        let mut compact = text.to_vec();
        compact.retain(|&byte| {
            nesting.advance(byte);
            nesting.in_string || !byte.is_ascii_whitespace()
        });
        Ok(Message::new(compact))
    }

    fn locate(&self, error: Error) -> Error {
        error.context(format_args!("JSON value {}", self.count))
    }

    fn text(&mut self, out: &mut Scanned) -> Result<Bytes> {
        let is_bare = !matches!(self.peek(out)?, Some(b'{' | b'[' | b'"'));
        let (mut nesting, mut searched) = (Nesting::default(), 0);
        self.count += 1;
        loop {
            let mut rest = self.window.bytes()[searched..].iter();
            let end = if is_bare {
                rest.position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(byte))
            } else {
                rest.position(|&byte| nesting.advance(byte)).map(|last| last + 1)
            };
            searched = end.map_or(self.window.bytes().len(), |end| searched + end);
            Limit::general().check(searched, "a JSON value")?;
            if end.is_some() || !self.window.fill(out)? {
                return Ok(self.window.take(searched));
            }
        }
    }
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Nesting {
    /// Returns whether everything opened so far is closed.
    fn advance(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.depth == 0 && !self.in_string
    }
}
