//! The functions and methods that read the message or its batch.

use pipesmith_core::{Entry, Error, Failure, Message, Result, Site, Value, json, path};

use crate::frame::{Entries, Frame, Payload};
use crate::mapping::EMPTY_MESSAGE;

impl<'a> Frame<'a> {
    /// `query.from(index)`
    pub fn seen_from(&self, index: i64, query: &mut dyn FnMut() -> Result<Value<'a>>) -> Result<Value<'a>> {
        let before = self.viewpoint.replace(index);
        let result = query();
        self.viewpoint.set(before);
        result
    }

    /// `query.from_all()`
    pub fn seen_from_all(&self, query: &mut dyn FnMut() -> Result<Value<'a>>) -> Result<Value<'a>> {
        let mut values = self.arena.vec(self.batch.len());
        for index in 0..self.batch.len() {
            self.arena.check()?;
            values.push(self.seen_from(index as i64, query)?);
        }
        Ok(Value::Array(values.into_bump_slice()))
    }

    /// The other message that `from` has moved to. A negative index counts from the end.
    fn neighbour(&self) -> Option<&'a Message> {
        let viewpoint = self.viewpoint.get();
        let index = if viewpoint < 0 { viewpoint + self.batch.len() as i64 } else { viewpoint };
        (index != self.index as i64).then(|| {
            usize::try_from(index).ok().and_then(|index| self.batch.get(index)).unwrap_or(&EMPTY_MESSAGE)
        })
    }

    pub fn batch_index(&self) -> Value<'a> {
        Value::Int(self.viewpoint.get())
    }

    pub fn batch_size(&self) -> Value<'a> {
        Value::Int(self.batch.len() as i64)
    }

    pub fn content(&self) -> Result<Value<'a>> {
        Ok(Value::Bytes(match (self.neighbour(), self.payload.get()) {
            (Some(neighbour), _) => neighbour.content(),
            (None, Payload::Original) => self.message().content(),
            (None, Payload::Raw(bytes)) => bytes,
            (None, Payload::Document(document)) => self.json_text(document)?,
        }))
    }

    pub fn json(&self, dotted: &'a [u8]) -> Result<Value<'a>> {
        let document = match self.neighbour() {
            Some(neighbour) => neighbour.document(self.arena)?,
            None => self.this()?,
        };
        let segments = if dotted.is_empty() { &[] } else { path::split(dotted, self.arena) };
        self.json_result(path::get(document, segments, self.arena))
    }

    /// Unlike `this`, `json()` gives a number at once, and a timestamp as its text.
    pub fn json_result(&self, value: Value<'a>) -> Result<Value<'a>> {
        match value {
            Value::Timestamp(_) => value.to_text(self.arena).map(Value::String),
            _ => Ok(value.numeric()),
        }
    }

    /// `@key`, or `@` for an empty key.
    pub fn new_metadata(&self, key: &[u8]) -> Value<'a> {
        self.find_new(key).unwrap_or(Value::Null)
    }

    pub fn metadata(&self, key: &[u8]) -> Value<'a> {
        self.find_incoming(key).unwrap_or(Value::Null)
    }

    pub fn meta(&self, key: &[u8]) -> Result<Value<'a>> {
        self.as_strings(self.find_incoming(key), key)
    }

    pub fn root_meta(&self, key: &[u8]) -> Result<Value<'a>> {
        self.as_strings(self.find_new(key), key)
    }

    fn find_new(&self, key: &[u8]) -> Option<Value<'a>> {
        self.find(self.message(), self.metadata.get(), key)
    }

    fn find_incoming(&self, key: &[u8]) -> Option<Value<'a>> {
        match self.neighbour() {
            Some(neighbour) => self.find(neighbour, None, key),
            None => self.find(self.message(), self.incoming_metadata.get(), key),
        }
    }

    fn find(&self, message: &'a Message, changed: Entries<'a>, key: &[u8]) -> Option<Value<'a>> {
        match (changed, key) {
            (Some(entries), []) => Some(Value::Object(entries)),
            (Some(entries), _) => Value::Object(entries).get(key),
            (None, []) => Some(Value::Object(message.metadata.entries(self.arena))),
            (None, _) => message.metadata.get(key, self.arena),
        }
    }

    fn as_strings(&self, found: Option<Value<'a>>, key: &[u8]) -> Result<Value<'a>> {
        match found {
            None => Ok(Value::Null),
            Some(Value::Object(entries)) if key.is_empty() => {
                let strings: &mut [Entry] = self.arena.slice(entries);
                for entry in &mut *strings {
                    entry.value = Value::String(self.metadata_text(entry.value)?);
                }
                Ok(Value::Object(strings))
            }
            Some(value) => Ok(match self.metadata_text(value)? {
                [] => Value::Null,
                text => Value::String(text),
            }),
        }
    }

    /// As `string()`, except that `<`, `>` and `&` in an array or object are left alone.
    fn metadata_text(&self, value: Value<'a>) -> Result<&'a [u8]> {
        match value {
            Value::Array(_) | Value::Object(_) => self.json_text(value),
            _ => value.to_text(self.arena),
        }
    }

    fn json_text(&self, document: Value) -> Result<&'a [u8]> {
        let mut bytes = Vec::new();
        json::write(document, &mut bytes)?;
        Ok(self.arena.bytes(&bytes))
    }

    fn visible_failure(&self) -> Option<Failure> {
        match self.neighbour() {
            Some(neighbour) => neighbour.failure().cloned(),
            None => self.failure.borrow().clone(),
        }
    }

    pub fn error(&self) -> Value<'a> {
        self.visible_failure().map_or(Value::Null, |failure| self.error_text(&failure.error))
    }

    pub fn error_text(&self, error: &Error) -> Value<'a> {
        self.arena.string(error.as_str().as_bytes())
    }

    pub fn errored(&self) -> Value<'a> {
        Value::Bool(self.visible_failure().is_some())
    }

    pub fn error_source_name(&self) -> Value<'a> {
        self.error_source(|site| site.name)
    }

    pub fn error_source_label(&self) -> Value<'a> {
        self.error_source(|site| site.label)
    }

    pub fn error_source_path(&self) -> Value<'a> {
        self.error_source(|site| site.path)
    }

    fn error_source(&self, part: fn(Site) -> &'static str) -> Value<'a> {
        let site = self.visible_failure().and_then(|failure| failure.site);
        site.map_or(Value::Null, |site| Value::str(part(site)))
    }
}
