//! Reads a whole document.

use super::scan::scalar;
use super::tokens::Tokens;
use crate::{Arena, Result, Value};

/// Reads the one document that is all of `input`.
pub fn parse<'a>(input: &'a [u8], arena: &'a Arena) -> Result<Value<'a>> {
    Tokens::scan(input, &mut arena.tape.borrow_mut(), arena)?.decode(Tokens::ROOT)
}

/// Fails unless `input` is exactly one document.
pub fn validate(input: &[u8]) -> Result<()> {
    Arena::with(|arena| arena.tape.borrow_mut().scan(input))
}

/// Reads the document that `input` starts with, and tells where it ends. What follows costs no time.
pub fn parse_prefix<'a>(input: &'a [u8], arena: &'a Arena) -> Result<(Value<'a>, usize)> {
    let end = first_document_end(input).unwrap_or(input.len());
    Ok((parse(&input[..end], arena)?, end))
}

/// Where the first document ends, if it is valid.
fn first_document_end(input: &[u8]) -> Option<usize> {
    let mut at = input.len() - input.trim_ascii_start().len();
    if !matches!(input.get(at)?, b'{' | b'[' | b'"') {
        return Some(scalar::end(input, at).unwrap_or_else(|wrong| input.len().min(wrong + 1)));
    }
    let mut depth = 0usize;
    loop {
        match input.get(at)? {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => at = closing_quote(input, at + 1)?,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return Some(at);
        }
    }
}

fn closing_quote(input: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', input.get(at..)?)?;
        if input[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
