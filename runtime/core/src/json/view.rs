//! Looks through a scanned document without decoding it.

use super::Selection;
use super::tokens::Tokens;
use crate::{Arena, Result, Value};

/// A value in a valid document.
#[derive(Clone, Copy)]
pub struct View<'v, 'a> {
    tokens: &'v Tokens<'v, 'a>,
    token: usize,
}

/// Validates all of `input`, and shows it to `look`, which may not read other JSON with this arena.
#[inline]
pub fn inspect<'a, T>(input: &'a [u8], arena: &'a Arena, look: impl FnOnce(View<'_, 'a>) -> T) -> Result<T> {
    let mut tape = arena.tape.borrow_mut();
    Ok(look(View { tokens: &Tokens::scan(input, &mut tape, arena)?, token: Tokens::ROOT }))
}

impl<'v, 'a> View<'v, 'a> {
    /// One of `{["tfn`, or else a byte that stands for a number.
    #[inline(always)]
    pub fn kind(self) -> u8 {
        self.tokens.kind(self.token)
    }

    /// An object's keys and values as they are written, repeats included.
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (&'a [u8], View<'v, 'a>)> {
        let entries = self.tokens.entries(self.token);
        entries.map(move |(key, token)| (self.tokens.string(key), Self { token, ..self }))
    }

    /// An array's items.
    #[inline(always)]
    pub fn items(self) -> impl Iterator<Item = View<'v, 'a>> {
        self.tokens.members(self.token, 1).map(move |token| Self { token, ..self })
    }

    /// A number as it is written.
    #[inline(always)]
    pub fn source(self) -> &'a [u8] {
        self.tokens.source(self.token)
    }

    pub fn decode(self) -> Result<Value<'a>> {
        self.tokens.decode(self.token)
    }

    /// As [`super::select()`], for slots that are null.
    pub fn select(self, selection: &Selection, slots: &mut [Value<'a>]) -> Result<()> {
        selection.decode(self.tokens, self.token, slots)
    }
}
