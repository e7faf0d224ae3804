//! The validating scanner.
//!
//! Both passes take 64 things at a time, as one bit each in a word. `lexer` goes over bytes, checks strings and
//! scalars, and lists the tokens. `grammar` goes over those tokens, checks their order, and pairs the brackets.

mod grammar;
mod kernel;
mod lexer;
pub(super) mod scalar;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::cell::OnceCell;

use kernel::{Kernel, LANES, Portable};

use super::order::Orders;
use crate::{Error, Result, bail, error, limits};

/// The tokens of the document that was scanned last: each bracket, comma, colon, string and scalar.
/// The vectors are kept longer than `len`, so that whole blocks can be written to them.
#[derive(Default)]
pub(crate) struct Tape {
    len: usize,
    /// Each token's first byte.
    pub(super) kinds: Vec<u8>,
    /// Where each token starts, and then where the input ends.
    pub(super) starts: Vec<u32>,
    /// For an opening bracket, the token that closes it.
    pub(super) closers: Vec<u32>,
    pub(super) has_escapes: bool,
    pub(super) has_non_ascii: bool,
    /// Made when the first object is decoded, and kept from one document to the next.
    pub(super) orders: OnceCell<Box<Orders>>,
}

impl Tape {
    const BYTES_PER_TOKEN: usize = size_of::<u8>() + 2 * size_of::<u32>();

    /// Fails unless `input` is exactly one document.
    pub(super) fn scan(&mut self, input: &[u8]) -> Result<()> {
        if u32::try_from(input.len()).is_err() {
            bail!("a JSON document must be smaller than 4 GiB");
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = x86::Avx512::detect() {
            return kernel.scan(input, self);
        } else if let Some(kernel) = x86::Avx2::detect() {
            return kernel.scan(input, self);
        }
        self.scan_portably(input)
    }

    #[inline(never)]
    fn scan_portably(&mut self, input: &[u8]) -> Result<()> {
        self.scan_with(Portable, input)
    }

    /// Everything below this is inlined, and so compiled for the caller's instruction set.
    #[inline(always)]
    fn scan_with(&mut self, kernel: impl Kernel, input: &[u8]) -> Result<()> {
        lexer::list_tokens(kernel, input, self)?;
        grammar::check(kernel, input, self)
    }

    /// Makes room for a block of tokens, and the end of the input, after the first `len`.
    #[inline(always)]
    fn make_room(&mut self, len: usize) -> Result<()> {
        if len + LANES < self.kinds.len() { Ok(()) } else { self.grow() }
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let capacity = self.kinds.len() + 16 * LANES;
        if capacity * Self::BYTES_PER_TOKEN > limits::max_working_bytes() {
            return Err(limits::too_big());
        }
        self.kinds.resize(capacity, 0);
        self.starts.resize(capacity, 0);
        self.closers.resize(capacity, 0);
        Ok(())
    }

    #[inline]
    pub(crate) fn allocated_bytes(&self) -> usize {
        self.kinds.len() * Self::BYTES_PER_TOKEN
    }
}

#[cold]
fn invalid(offset: usize, problem: &str) -> Error {
    error!("invalid JSON at byte {offset}: {problem}")
}

#[cold]
fn unexpected(input: &[u8], offset: usize) -> Error {
    match input.get(offset..).unwrap_or_default() {
        [] => invalid(offset, "unexpected end of input"),
        [0xef, 0xbb, 0xbf, ..] => invalid(offset, "unexpected byte order mark"),
        [byte @ b'!'..=b'~', ..] => invalid(offset, &format!("unexpected `{}`", char::from(*byte))),
        [byte, ..] => invalid(offset, &format!("unexpected byte {byte:#04x}")),
    }
}

/// Moves masks one place on, across the boundaries between blocks.
#[derive(Default)]
struct Carry(u64);

impl Carry {
    /// The places that directly follow those in `mask`.
    #[inline(always)]
    fn after(&mut self, mask: u64) -> u64 {
        mask << 1 | std::mem::replace(&mut self.0, mask >> 63)
    }
}

/// The lowest place in a mask that is not empty.
#[inline(always)]
fn first(mask: u64) -> usize {
    mask.trailing_zeros() as usize
}

/// The lowest `count` places, or all of them.
#[inline(always)]
fn lowest(count: usize) -> u64 {
    if count < LANES { (1 << count) - 1 } else { u64::MAX }
}
