//! Reads a whole document.

use super::text;
use crate::limits::MAX_JSON_DEPTH;
use crate::{Arena, Entry, Error, Result, Value, error, object};

/// Reads the one document that is all of `input`.
pub fn parse<'a>(input: &'a [u8], arena: &'a Arena) -> Result<Value<'a>> {
    let mut parser = Parser { input, at: 0, arena };
    let value = parser.value(0)?;
    if parser.peek().is_some() { Err(parser.expected("the end")) } else { Ok(value) }
}

/// Reads the document that `input` starts with, and tells where it ends.
pub fn parse_prefix<'a>(input: &'a [u8], arena: &'a Arena) -> Result<(Value<'a>, usize)> {
    let mut parser = Parser { input, at: 0, arena };
    Ok((parser.value(0)?, parser.at))
}

/// Fails where [`parse`] would.
pub fn validate(input: &[u8]) -> Result<()> {
    Arena::with(|arena| parse(input, arena).map(drop))
}

struct Parser<'a> {
    input: &'a [u8],
    at: usize,
    arena: &'a Arena,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> Error {
        error!("invalid JSON at byte {}: expected {what}", self.at)
    }

    fn peek(&mut self) -> Option<u8> {
        while self.take(b" \t\r\n") {}
        self.input.get(self.at).copied()
    }

    fn take(&mut self, any: &[u8]) -> bool {
        let found = self.input.get(self.at).is_some_and(|byte| any.contains(byte));
        self.at += usize::from(found);
        found
    }

    fn token(&mut self, byte: u8) -> bool {
        self.peek();
        self.take(&[byte])
    }

    fn value(&mut self, depth: usize) -> Result<Value<'a>> {
        match self.peek() {
            Some(b'[' | b'{') if depth == MAX_JSON_DEPTH => Err(self.expected("less nesting")),
            Some(b'[') => {
                self.at += 1;
                let mut items = self.arena.vec(0);
                while !self.token(b']') {
                    if !items.is_empty() && !self.token(b',') {
                        return Err(self.expected("a comma"));
                    }
                    items.push(self.value(depth + 1)?);
                }
                Ok(Value::Array(items.into_bump_slice()))
            }
            Some(b'{') => {
                self.at += 1;
                let mut entries = self.arena.vec(0);
                while !self.token(b'}') {
                    if !entries.is_empty() && !self.token(b',') {
                        return Err(self.expected("a comma"));
                    }
                    let key = self.string()?;
                    if !self.token(b':') {
                        return Err(self.expected("a colon"));
                    }
                    entries.push(Entry::new(key, self.value(depth + 1)?));
                }
                Ok(Value::Object(object::normalize(entries.into_bump_slice_mut())))
            }
            Some(b'"') => self.string().map(Value::String),
            _ => self.scalar(),
        }
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        if !self.token(b'"') {
            return Err(self.expected("a string"));
        }
        let start = self.at;
        while !self.take(b"\"") {
            self.at += match self.input.get(self.at) {
                Some(b'\\') => {
                    text::escape(&self.input[self.at..]).ok_or_else(|| self.expected("an escape"))?.1
                }
                Some(0x20..) => 1,
                _ => return Err(self.expected("a closing quote")),
            };
        }
        Ok(text::decode(&self.input[start..self.at - 1], self.arena))
    }

    fn digits(&mut self) -> bool {
        let start = self.at;
        while self.take(b"0123456789") {}
        self.at > start
    }

    fn scalar(&mut self) -> Result<Value<'a>> {
        for (word, value) in
            [("null", Value::Null), ("true", Value::Bool(true)), ("false", Value::Bool(false))]
        {
            if self.input[self.at..].starts_with(word.as_bytes()) {
                self.at += word.len();
                return Ok(value);
            }
        }
        let start = self.at;
        self.take(b"-");
        let mut valid = (self.take(b"0") || self.digits()) && (!self.take(b".") || self.digits());
        if valid && self.take(b"eE") {
            self.take(b"+-");
            valid = self.digits();
        }
        if valid { Ok(Value::Number(&self.input[start..self.at])) } else { Err(self.expected("a value")) }
    }
}
