//! The buffer that scanners read into and that their messages share.

use std::io::Read;

use bytes::{Buf, BytesMut};
use pipesmith_core::{Bytes, Result};

use super::{Limit, Scanned};

const BLOCK_BYTES: usize = 128 << 10;
/// With less room than this, a read goes to a new block.
const MIN_READ_BYTES: usize = 16 << 10;
const LONG_MESSAGE_BYTES: usize = 1 << 20;

/// The part of a source that has been read and is not yet a message.
pub struct Window<R> {
    source: R,
    /// What is read, then zeroed room for more.
    block: BytesMut,
    filled: usize,
}

impl<R: Read> Window<R> {
    pub fn new(source: R) -> Self {
        Self { source, block: BytesMut::new(), filled: 0 }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.block[..self.filled]
    }

    /// Removes the first `length` bytes, without copying them.
    #[inline]
    pub fn take(&mut self, length: usize) -> Bytes {
        self.filled -= length;
        self.block.split_to(length).freeze()
    }

    pub fn skip(&mut self, length: usize) {
        self.filled -= length;
        self.block.advance(length);
    }

    /// As [`Self::fill`], for a scanner that starts an unfinished message over after each read.
    /// A very long one grows by half each time, which keeps the work linear.
    pub fn fill_for_rereading(&mut self, limit: Limit, out: &mut Scanned) -> Result<bool> {
        let wanted = if self.filled < LONG_MESSAGE_BYTES { 0 } else { self.filled + self.filled / 2 };
        while self.fill(out)? {
            if self.filled >= wanted || self.filled > limit.bytes() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn take_all(&mut self) -> Bytes {
        self.take(self.filled)
    }

    /// Passes on what has been found, then reads more. Returns false at the end of the source.
    pub fn fill(&mut self, out: &mut Scanned) -> Result<bool> {
        out.flush();
        self.read_more()
    }

    /// Returns false at the end of the source.
    pub fn read_more(&mut self) -> Result<bool> {
        if self.block.len() - self.filled < MIN_READ_BYTES {
            self.block.truncate(self.filled);
            self.block.resize(BLOCK_BYTES.max(self.filled + BLOCK_BYTES / 2), 0);
        }
        let count = self.source.read(&mut self.block[self.filled..])?;
        self.filled += count;
        Ok(count > 0)
    }
}
