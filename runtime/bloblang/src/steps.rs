//! The processors that a chain is made of, as they act on one message.

use std::ops::ControlFlow;

use pipesmith_core::{Error, Failure, Result, Site, Value, bail, json};
use pipesmith_host::log_error;

use crate::frame::{Entries, Frame, Payload};
use crate::program::Body;

/// Breaks once the message is deleted.
pub type Flow = ControlFlow<()>;

/// How to take back a step whose result turns out to have no JSON form, such as a NaN.
///
/// The last step's result is written anyway, so finding that out costs nothing. Any other's is
/// looked over by [`Frame::settle`], before anything can depend on it.
#[derive(Clone, Copy)]
pub(crate) struct Undo<'a> {
    payload: Payload<'a>,
    metadata: Entries<'a>,
    site: &'static Site,
}

impl<'a> Frame<'a> {
    /// The `mapping` processor.
    pub fn mapping(&self, body: Body, site: &'static Site) -> Flow {
        let undo = self.begin(site);
        match self.execute(body, Value::Nothing) {
            Ok(root) => return self.commit(root, undo),
            Err(error) => {
                self.metadata.set(undo.metadata);
                self.flag(error, site);
            }
        }
        Flow::Continue(())
    }

    /// The `mutation` processor.
    pub fn mutation(&self, body: Body, site: &'static Site) -> Flow {
        let undo = self.begin(site);
        let root = self.this().unwrap_or(Value::Nothing);
        let is_json = !matches!(root, Value::Nothing);
        if is_json {
            self.set_payload(Payload::Document(root));
        }
        self.in_place.set(true);
        self.aliased.set(is_json);
        let result = self.execute(body, root);
        self.in_place.set(false);
        match result {
            Ok(root) if !self.aliased.get() => return self.commit(root, undo),
            Ok(_) => {}
            Err(error) => self.flag(error, site),
        }
        self.undo.set(Some(undo));
        Flow::Continue(())
    }

    /// The first case of a `switch` that takes the message. A check that fails flags it.
    pub fn choose(&self, checks: &[Option<Body>], site: &'static Site) -> Option<usize> {
        self.settle();
        for (case, check) in checks.iter().enumerate() {
            match check.map_or(Ok(true), |check| self.test(check)) {
                Ok(true) => return Some(case),
                Ok(false) => {}
                Err(error) => {
                    log_error!("{}: failed to test case {case}: {error}", site.path);
                    self.failure.replace(Some(Failure { error, site: None }));
                    break;
                }
            }
        }
        None
    }

    pub fn is_flagged(&self) -> bool {
        self.settle();
        self.failure.borrow().is_some()
    }

    pub fn clear_flag(&self) {
        self.settle();
        self.failure.take();
    }

    /// Runs a mapping as a condition. What it writes to metadata is discarded.
    #[inline]
    pub(crate) fn test(&self, body: Body) -> Result<bool> {
        let metadata = self.metadata.get();
        self.incoming_metadata.set(metadata);
        let root = self.execute(body, Value::Nothing);
        self.metadata.set(metadata);
        // The condition is the message that the mapping would make, read as a document.
        let verdict = match root? {
            Value::Bool(verdict) => return Ok(verdict),
            Value::Deleted => bail!("expected a bool from the check, but it deleted the message"),
            Value::Nothing => self.this()?,
            text @ (Value::String(bytes) | Value::Bytes(bytes)) => {
                json::parse(bytes, self.arena).unwrap_or(text)
            }
            other => other,
        };
        match verdict {
            Value::Bool(verdict) => Ok(verdict),
            other => Err(Error::wrong_type("bool", other).context("the result of the check")),
        }
    }

    #[inline(always)]
    fn begin(&self, site: &'static Site) -> Undo<'a> {
        self.settle();
        self.incoming_metadata.set(self.metadata.get());
        Undo { payload: self.payload.get(), metadata: self.metadata.get(), site }
    }

    #[inline(always)]
    fn commit(&self, root: Value<'a>, undo: Undo<'a>) -> Flow {
        match root {
            Value::Deleted => return Flow::Break(()),
            Value::Nothing => {}
            Value::String(bytes) | Value::Bytes(bytes) => self.set_payload(Payload::Raw(bytes)),
            document => {
                self.set_payload(Payload::Document(document));
                self.undo.set(Some(undo));
            }
        }
        Flow::Continue(())
    }

    #[cold]
    pub(crate) fn flag(&self, error: Error, site: &'static Site) {
        log_error!("{}: {error}", site.path);
        pipesmith_metrics::step_failed(site, &error);
        self.failure.replace(Some(Failure { error, site: Some(*site) }));
    }

    #[inline]
    fn settle(&self) {
        if self.undo.get().is_some() {
            self.check_last_result();
        }
    }

    fn check_last_result(&self) {
        if let Payload::Document(document) = self.payload.get()
            && !is_plainly_writable(document)
            && let Err(error) = json::write(document, &mut Vec::new())
        {
            self.take_back(error);
        }
        self.undo.set(None);
    }

    /// Flags the message for the step whose result could not be written, and undoes that step.
    pub(crate) fn take_back(&self, error: Error) {
        match self.undo.take() {
            Some(undo) => {
                self.set_payload(undo.payload);
                self.metadata.set(undo.metadata);
                self.flag(error, undo.site);
            }
            None => {
                self.set_payload(Payload::Original);
                self.failure.replace(Some(Failure { error, site: None }));
            }
        }
    }
}

/// A quick look that is never wrong when it says yes. Where it is unsure, the writer decides.
fn is_plainly_writable(document: Value) -> bool {
    /// Far below every limit of the writer's.
    const DEPTH: u32 = 64;
    const BYTES: usize = 1 << 20;

    #[inline(always)]
    fn look(value: &Value, depth: u32, size: &mut usize) -> bool {
        *size += size_of::<Value>();
        match *value {
            Value::Number(text) | Value::String(text) | Value::Bytes(text) => {
                *size += text.len();
                true
            }
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::Uint(_) => true,
            _ => look_closer(value, depth, size),
        }
    }

    fn look_closer(value: &Value, depth: u32, total: &mut usize) -> bool {
        let mut size = *total;
        let plain = match *value {
            Value::Float(float) => float.is_finite(),
            _ if depth == DEPTH || size >= BYTES => false,
            Value::Array(items) => items.iter().all(|item| look(item, depth + 1, &mut size)),
            Value::Object(entries) => entries.iter().all(|entry| {
                size += entry.key.len();
                look(&entry.value, depth + 1, &mut size)
            }),
            _ => false,
        };
        *total = size;
        plain
    }

    let mut size = 0;
    look(&document, 0, &mut size) && size < BYTES
}
