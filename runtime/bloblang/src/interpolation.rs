//! Text with `${! queries }` in it.

use pipesmith_core::{Arena, Concurrency, Message, Result, Value};

use crate::frame::Frame;
use crate::mapping::Mapping;

#[derive(Clone)]
pub struct Interpolation {
    /// The text before the first query.
    prefix: String,
    /// Gives everything from the first query on.
    rest: Option<Mapping>,
}

impl Interpolation {
    pub fn constant(text: String) -> Self {
        Self { prefix: text, rest: None }
    }

    pub fn new(prefix: String, rest: Mapping) -> Self {
        Self { prefix, rest: Some(rest) }
    }

    /// The text, if it is the same for every message.
    pub fn as_constant(&self) -> Option<&[u8]> {
        self.rest.is_none().then_some(self.prefix.as_bytes())
    }

    /// The part that no message can change.
    pub fn literal_prefix(&self) -> &[u8] {
        self.prefix.as_bytes()
    }

    pub fn concurrency(&self) -> Concurrency {
        self.rest.map_or(Concurrency::Parallel, |rest| rest.concurrency)
    }

    pub fn bytes(&self, batch: &[Message], index: usize) -> Result<Vec<u8>> {
        let Some(rest) = self.rest else { return Ok(self.prefix.clone().into_bytes()) };
        Arena::with(|arena| {
            let value = (rest.body)(&Frame::new(batch, index, rest.reads, arena), Value::Nothing)?;
            Ok([self.prefix.as_bytes(), value.to_text(arena)?].concat())
        })
    }

    /// As [`Self::bytes`], with U+FFFD for what is not UTF-8.
    pub fn string(&self, batch: &[Message], index: usize) -> Result<String> {
        let text = String::from_utf8(self.bytes(batch, index)?);
        Ok(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }
}
