//! The bound on a message's size, with the setting that raises it.

use std::io::Read;

use pipesmith_core::{Error, Result, error, limits};
use pipesmith_host::read_within;

/// The largest message that a scanner makes.
#[derive(Clone, Copy)]
pub struct Limit {
    bytes: usize,
    setting: &'static str,
}

impl Limit {
    /// That of the whole run.
    pub fn general() -> Self {
        Self { bytes: limits::max_message_bytes(), setting: "--max-message-bytes" }
    }

    /// A component's own `setting` wins, where it is given.
    pub fn of(setting: &'static str, bytes: Option<usize>) -> Self {
        bytes.map_or_else(Self::general, |bytes| Self { bytes, setting })
    }

    pub fn bytes(self) -> usize {
        self.bytes
    }

    /// `what` is such as "a line".
    #[inline]
    pub fn check(self, length: usize, what: &str) -> Result<()> {
        if length > self.bytes { Err(self.exceeded(what)) } else { Ok(()) }
    }

    pub fn read_to_end(self, source: &mut dyn Read, what: &str) -> Result<Vec<u8>> {
        read_within(source, self.bytes)?.ok_or_else(|| self.exceeded(what))
    }

    #[cold]
    fn exceeded(self, what: &str) -> Error {
        error!("{what} is longer than the limit of {} bytes; raise {}", self.bytes, self.setting)
    }
}
