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
    pub fn entries(self) -> impl Iterator<Item = (View<'v, 'a>, View<'v, 'a>)> {
        let at = move |token| Self { token, ..self };
        self.tokens.entries(self.token).map(move |(key, value)| (at(key), at(value)))
    }

    /// An array's items.
    #[inline(always)]
    pub fn items(self) -> impl Iterator<Item = View<'v, 'a>> {
        self.tokens.items(self.token).map(move |token| Self { token, ..self })
    }

    /// How many tokens the value has: brackets, commas and colons count.
    #[inline(always)]
    pub fn tokens(self) -> usize {
        self.tokens.last(self.token) - self.token + 1
    }

    /// A number as it is written.
    #[inline(always)]
    pub fn source(self) -> &'a [u8] {
        self.tokens.source(self.token)
    }

    /// How many bytes a scalar takes, with any white space after it.
    #[inline(always)]
    pub fn width(self) -> usize {
        self.tokens.width(self.token)
    }

    /// Whether every string in the document is its own source text.
    #[inline(always)]
    pub fn is_verbatim(self) -> bool {
        self.tokens.is_verbatim
    }

    /// The document's text from this value on.
    #[inline(always)]
    pub fn rest(self) -> &'a [u8] {
        self.tokens.rest(self.token)
    }

    #[inline(always)]
    pub fn string(self) -> &'a [u8] {
        self.tokens.string(self.token)
    }

    #[inline(always)]
    pub fn arena(self) -> &'a Arena {
        self.tokens.arena
    }

    /// Fails if decoding would take the arena past its limit.
    #[inline(always)]
    pub fn reserve(self) -> Result<()> {
        self.tokens.reserve(self.token)
    }

    /// Decodes a value that was [reserved](Self::reserve) for, alone or as part of another.
    #[inline(always)]
    pub fn value(self) -> Value<'a> {
        self.tokens.value(self.token)
    }

    /// What [`Selected::deferred`](super::Selected::deferred) puts in its slot.
    pub fn defer(self) -> Value<'a> {
        self.tokens.defer(self.token)
    }

    /// As [`super::select()`], for slots that are null.
    pub fn select(self, selection: &Selection, slots: &mut [Value<'a>]) -> Result<()> {
        selection.decode(self.tokens, self.token, slots)
    }
}
