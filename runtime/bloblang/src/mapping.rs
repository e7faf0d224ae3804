//! A mapping that a component holds as a setting.

use std::slice;
use std::sync::LazyLock;

use pipesmith_core::{Arena, Bytes, Concurrency, Message, Metadata, Result, Value, json};

use crate::frame::{Frame, Payload};
use crate::program::{Body, Reads};

/// Stands in where there is no message: around a bare value, or past the end of a batch.
pub(crate) static EMPTY_MESSAGE: LazyLock<Message> = LazyLock::new(|| Message::new(Bytes::new()));

/// A compiled mapping. A message is given as its logical batch and its index there.
#[derive(Clone, Copy)]
pub struct Mapping {
    pub body: Body,
    pub reads: Option<Reads>,
    pub concurrency: Concurrency,
}

impl Mapping {
    pub fn concurrency(&self) -> Concurrency {
        self.concurrency
    }

    /// What the `mapping` processor makes of a message; `None` if it is deleted.
    pub fn apply(&self, batch: &[Message], index: usize) -> Result<Option<Message>> {
        Arena::with(|arena| {
            let frame = Frame::new(batch, index, self.reads, arena);
            let root = frame.execute(self.body, Value::Nothing)?;
            written_over(&batch[index], root, &frame)
        })
    }

    /// Reads a message and writes onto `target`, whose document and metadata `root` and `@` start as.
    pub fn apply_onto(&self, batch: &[Message], index: usize, target: &Message) -> Result<Option<Message>> {
        Arena::with(|arena| {
            let frame = Frame::new(batch, index, self.reads, arena);
            frame.metadata.set(Some(target.metadata.entries(arena)));
            let start = if target.content().is_empty() { None } else { target.document(arena).ok() };
            let root = frame.execute(self.body, start.unwrap_or(Value::Nothing))?;
            written_over(target, root, &frame)
        })
    }

    /// Runs the mapping as a condition, which must give a bool.
    pub fn check(&self, batch: &[Message], index: usize) -> Result<bool> {
        Arena::with(|arena| Frame::new(batch, index, self.reads, arena).test(self.body))
    }

    /// The value of `root`: `Nothing` if it is never set, `Deleted` if it is deleted.
    pub fn query<'a>(&self, batch: &'a [Message], index: usize, arena: &'a Arena) -> Result<Value<'a>> {
        Frame::new(batch, index, self.reads, arena).execute(self.body, Value::Nothing)
    }

    /// As [`Self::query`], on a bare value.
    pub fn map_value<'a>(&self, this: Value<'a>, arena: &'a Arena) -> Result<Value<'a>> {
        self.map_payload(Payload::Document(this), arena)
    }

    /// As [`Self::query`], on a bare payload, of which only what the mapping reads is decoded.
    pub fn map_bytes<'a>(&self, content: &'a [u8], arena: &'a Arena) -> Result<Value<'a>> {
        self.map_payload(Payload::Raw(content), arena)
    }

    /// Appends what the `mapping` processor would make of a bare payload. Gives false if it is
    /// deleted. On that or an error, `out` is left as it was.
    pub fn write_bytes(&self, content: &[u8], out: &mut Vec<u8>) -> Result<bool> {
        Arena::with(|arena| {
            match self.map_bytes(content, arena)? {
                Value::Deleted => return Ok(false),
                Value::Nothing => out.extend_from_slice(content),
                Value::String(bytes) | Value::Bytes(bytes) => out.extend_from_slice(bytes),
                document => json::write(document, out)?,
            }
            Ok(true)
        })
    }

    fn map_payload<'a>(&self, payload: Payload<'a>, arena: &'a Arena) -> Result<Value<'a>> {
        let frame = Frame::new(slice::from_ref(&EMPTY_MESSAGE), 0, self.reads, arena);
        frame.set_payload(payload);
        frame.execute(self.body, Value::Nothing)
    }
}

fn written_over(base: &Message, root: Value, frame: &Frame) -> Result<Option<Message>> {
    let mut message = base.clone();
    match root {
        Value::Deleted => return Ok(None),
        Value::Nothing => {}
        Value::String(bytes) | Value::Bytes(bytes) => message.set_content(Bytes::copy_from_slice(bytes)),
        document => message.set_document(document)?,
    }
    if let Some(entries) = frame.metadata.get() {
        message.metadata = Metadata::from_entries(entries);
    }
    Ok(Some(message))
}
