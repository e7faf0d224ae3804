//! A record, borrowed from the batch that holds it.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::wire::{self, Input};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    pub key: Option<&'a [u8]>,
    pub value: &'a [u8],
    /// Milliseconds since the Unix epoch.
    pub timestamp: i64,
    pub headers: Headers<'a>,
}

/// A record's metadata: names and values, packed one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Headers<'a>(pub &'a [u8]);

impl<'a> Headers<'a> {
    /// Adds a header to a buffer that `Headers` can then borrow.
    pub fn append(buffer: &mut Vec<u8>, name: &[u8], value: &[u8]) {
        wire::put_bytes(buffer, name);
        wire::put_bytes(buffer, value);
    }

    pub fn iter(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut input = Input(self.0);
        std::iter::from_fn(move || Some((input.bytes()?, input.bytes()?)))
    }

    /// The last value of this name.
    pub fn get(self, name: &[u8]) -> Option<&'a [u8]> {
        self.iter().filter(|header| header.0 == name).last().map(|header| header.1)
    }
}

/// The wall clock, as a record's timestamp.
pub fn now_millis() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as i64)
}
