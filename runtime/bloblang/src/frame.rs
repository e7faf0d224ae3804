//! One message as compiled code sees it, while any number of steps work on it.
//!
//! The message itself is never written to. What the steps make of it stays here, in the arena,
//! until the last of them is done.

use std::cell::{Cell, RefCell};

use pipesmith_core::{Arena, Entry, Error, Failure, Message, Result, Value, error, json, object, path};

use crate::assign;
use crate::program::{Body, Reads};
use crate::steps::Undo;

#[derive(Clone, Copy)]
pub(crate) enum Payload<'a> {
    /// The message's own.
    Original,
    Raw(&'a [u8]),
    /// Not yet written as JSON.
    Document(Value<'a>),
}

/// Metadata that has been unpacked or changed; `None` stands for the message's own.
pub(crate) type Entries<'a> = Option<&'a [Entry<'a>]>;

pub struct Frame<'a> {
    pub arena: &'a Arena,
    pub(crate) batch: &'a [Message],
    pub(crate) index: usize,
    pub(crate) reads: Option<Reads>,

    pub(crate) payload: Cell<Payload<'a>>,
    // What is known of the payload so far. Each is forgotten when it changes.
    pub(crate) document: Cell<Option<Value<'a>>>,
    pub(crate) slots: Cell<&'a [Value<'a>]>,
    unreadable: RefCell<Option<Error>>,

    /// What `@` reads and `meta` writes.
    pub(crate) metadata: Cell<Entries<'a>>,
    /// What `metadata()` reads: the metadata as it was when the step began.
    pub(crate) incoming_metadata: Cell<Entries<'a>>,
    pub(crate) failure: RefCell<Option<Failure>>,

    /// Whether the step is a `mutation`, whose writes can be read back at once.
    pub(crate) in_place: Cell<bool>,
    /// Whether `root` and `this` are still one document.
    pub(crate) aliased: Cell<bool>,
    pub(crate) undo: Cell<Option<Undo<'a>>>,

    /// The message that `from` has moved to.
    pub(crate) viewpoint: Cell<i64>,
    pub(crate) line: Cell<u32>,
    pub(crate) map_depth: Cell<u32>,
    /// Where the stack stood when the outermost map was entered.
    pub(crate) stack_base: Cell<usize>,
}

impl<'a> Frame<'a> {
    #[inline]
    pub(crate) fn new(batch: &'a [Message], index: usize, reads: Option<Reads>, arena: &'a Arena) -> Self {
        Self {
            arena,
            batch,
            index,
            reads,
            payload: Cell::new(Payload::Original),
            document: Cell::new(None),
            slots: Cell::new(&[]),
            unreadable: RefCell::new(None),
            metadata: Cell::new(None),
            incoming_metadata: Cell::new(None),
            failure: RefCell::new(batch[index].failure().cloned()),
            in_place: Cell::new(false),
            aliased: Cell::new(false),
            undo: Cell::new(None),
            viewpoint: Cell::new(index as i64),
            line: Cell::new(0),
            map_depth: Cell::new(0),
            stack_base: Cell::new(0),
        }
    }

    pub(crate) fn message(&self) -> &'a Message {
        &self.batch[self.index]
    }

    #[inline(always)]
    pub(crate) fn set_payload(&self, payload: Payload<'a>) {
        self.payload.set(payload);
        self.document.set(None);
        self.slots.set(&[]);
        self.unreadable.take();
    }

    /// Runs the statements of a mapping, and names the line of the one that fails.
    #[inline(always)]
    pub(crate) fn execute(&self, body: Body, root: Value<'a>) -> Result<Value<'a>> {
        body(self, root).map_err(|error| assign::failed_at(self.line.get(), &error))
    }

    /// Notes which statement is about to run.
    #[inline]
    pub fn line(&self, line: u32) {
        self.line.set(line);
    }

    /// The whole payload as a document.
    #[inline]
    pub fn this(&self) -> Result<Value<'a>> {
        match self.document.get() {
            Some(document) => Ok(document),
            None => self.read_document(),
        }
    }

    fn read_document(&self) -> Result<Value<'a>> {
        if let Some(error) = &*self.unreadable.borrow() {
            return Err(error.clone());
        }
        let parsed = match self.payload.get() {
            Payload::Original => self.message().document(self.arena),
            Payload::Raw(bytes) => json::parse(bytes, self.arena),
            Payload::Document(document) => Ok(document),
        };
        match parsed {
            Ok(document) => {
                self.document.set(Some(document));
                Ok(document)
            }
            Err(error) => {
                let error = self.explain(error).context("unable to read the message as JSON");
                self.unreadable.replace(Some(error.clone()));
                Err(error)
            }
        }
    }

    /// A blank line among JSON lines is so common that it gets words of its own.
    #[cold]
    fn explain(&self, error: Error) -> Error {
        match self.unread_bytes().map(<[u8]>::trim_ascii) {
            Some([]) => error!("it is blank (`omit_empty` makes a `lines` scanner skip empty lines)"),
            _ => error,
        }
    }

    /// The value at `segments` in the payload, which the selection puts in `slot`.
    #[inline(always)]
    pub fn selected(&self, slot: usize, segments: &[&[u8]]) -> Result<Value<'a>> {
        self.slot(slot, segments).copied()
    }

    /// A reference is returned in a register, where a value would pass through memory.
    #[inline(never)]
    fn slot(&self, slot: usize, segments: &[&[u8]]) -> Result<&'a Value<'a>> {
        match self.slots.get().get(slot) {
            Some(value) if !matches!(value, Value::Bytes(_)) => Ok(value),
            _ => self.fill_slot(slot, segments),
        }
    }

    /// A failure is left to the full parse at the end, so that its text is the same either way.
    #[inline(never)]
    fn fill_slot(&self, slot: usize, segments: &[&[u8]]) -> Result<&'a Value<'a>> {
        if self.slots.get().is_empty()
            && let (Some(bytes), Some(reads)) = (self.unread_bytes(), self.reads)
        {
            let slots = self.arena.filled(reads.slots, Value::Null);
            if json::select(bytes, reads.selection, slots, self.arena).is_ok() {
                self.slots.set(slots);
            }
        }
        match self.slots.get().get(slot) {
            Some(Value::Bytes(deferred)) => {
                if let Ok(value) = json::parse(deferred, self.arena) {
                    let slots = self.arena.slice(self.slots.get());
                    slots[slot] = value;
                    self.slots.set(slots);
                    return Ok(&self.slots.get()[slot]);
                }
            }
            Some(value) => return Ok(value),
            None => {}
        }
        let (first, rest) = segments.split_first().expect("a slot holds a part of the payload");
        let first = path::reach(self.this()?, first, self.arena);
        Ok(rest.iter().fold(first, |value, segment| path::reach(*value, segment, self.arena)))
    }

    /// The payload's bytes, if parsing them is the only way to its document and has not been tried.
    pub(crate) fn unread_bytes(&self) -> Option<&'a [u8]> {
        if self.document.get().is_some() || self.unreadable.borrow().is_some() {
            return None;
        }
        match self.payload.get() {
            Payload::Original if self.message().structure().is_none() => Some(self.message().content()),
            Payload::Raw(bytes) => Some(bytes),
            Payload::Original | Payload::Document(_) => None,
        }
    }

    #[inline]
    pub(crate) fn unpack(&self, entries: Entries<'a>) -> &'a [Entry<'a>] {
        entries.unwrap_or_else(|| self.message().metadata.entries(self.arena))
    }

    /// `meta key = value`
    pub fn assign_metadata(&self, key: &'a [u8], value: Value<'a>) -> Result<()> {
        value.check_extent()?;
        let entries = match value {
            Value::Nothing => return Ok(()),
            Value::Deleted => object::remove(self.arena, self.unpack(self.metadata.get()), key),
            _ => object::insert(self.arena, self.unpack(self.metadata.get()), key, value),
        };
        self.set_metadata(entries);
        Ok(())
    }

    /// `meta = value`
    pub fn replace_metadata(&self, value: Value<'a>) -> Result<()> {
        value.check_extent()?;
        match value {
            Value::Nothing => {}
            Value::Deleted => self.set_metadata(&[]),
            Value::Object(entries) => self.set_metadata(entries),
            _ => return Err(Error::wrong_type("object", value).context("unable to set `meta`")),
        }
        Ok(())
    }

    fn set_metadata(&self, entries: &'a [Entry<'a>]) {
        self.metadata.set(Some(entries));
        if self.in_place.get() {
            self.incoming_metadata.set(Some(entries));
        }
    }

    /// `root.a.b = value` in a `mutation`, where `this` sees the write.
    pub fn mutate_field(
        &self,
        root: Value<'a>,
        segments: &[&'a [u8]],
        value: Value<'a>,
    ) -> Result<Value<'a>> {
        let root = assign::assign_field(self.arena, root, segments, value)?;
        if self.aliased.get() {
            self.set_payload(Payload::Document(root));
        }
        Ok(root)
    }

    /// `root = value` in a `mutation`, which parts `root` from `this`.
    pub fn replace_root(&self, root: Value<'a>, value: Value<'a>) -> Value<'a> {
        if matches!(value, Value::Nothing) {
            return root;
        }
        self.aliased.set(false);
        value
    }
}
