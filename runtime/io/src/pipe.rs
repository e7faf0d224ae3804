//! The named pipes between `inproc` outputs and inputs.
//!
//! A pipe leads back into the stream that writes it, so a writer that waited for room would wait for
//! itself. Back pressure goes to the other inputs instead: see `input::branch`.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Once};

use pipesmith_core::Message;
use pipesmith_host::{lock, log_warn};
use pipesmith_pipeline::{Ack, Context, chunk};

use crate::queue::Queue;

/// Other inputs wait while a pipe holds more, unless the buffer has room for the rest.
pub(crate) const BUSY_BYTES: usize = 16 << 20;
/// The writer waits too. It takes a loop that multiplies its messages, a buffer, or a reader that is yet to start.
const MAX_BYTES: usize = 512 << 20;

type Chunk = (Vec<Message>, Ack);

pub(crate) struct Pipe {
    pub name: String,
    queue: Queue<Chunk>,
    has_reader: AtomicBool,
    warned: Once,
}

static PIPES: Mutex<BTreeMap<String, Arc<Pipe>>> = Mutex::new(BTreeMap::new());

/// A pipe is closed until an input opens it.
pub(crate) fn named(name: String) -> Arc<Pipe> {
    let closed = |name: &String| {
        let queue = Queue::new(MAX_BYTES);
        queue.close();
        Arc::new(Pipe { name: name.clone(), queue, has_reader: AtomicBool::new(false), warned: Once::new() })
    };
    Arc::clone(lock(&PIPES).entry(name).or_insert_with_key(closed))
}

pub(crate) fn all() -> Vec<Arc<Pipe>> {
    lock(&PIPES).values().cloned().collect()
}

impl Pipe {
    pub fn open(&self) {
        self.queue.reopen();
    }

    pub fn close(&self) {
        self.queue.close();
    }

    /// A closed pipe gives the chunk back.
    pub fn write(&self, messages: Vec<Message>, ack: Ack) -> Result<(), Chunk> {
        let bytes = chunk::weight(&messages);
        if !self.queue.has_room_for(bytes) {
            let (name, mebibytes) = (&self.name, MAX_BYTES >> 20);
            self.warned.call_once(|| {
                log_warn!("inproc `{name}` is full at {mebibytes} MiB, and the stream waits until it is read")
            });
        }
        self.queue.push((messages, ack), bytes)
    }

    /// Ends once the pipe is closed and empty.
    pub fn read(&self) -> impl Iterator<Item = Chunk> {
        self.has_reader.store(true, SeqCst);
        std::iter::from_fn(|| self.queue.pop())
    }

    /// An open pipe has none while its input awaits its turn in a `sequence`.
    pub fn has_reader(&self) -> bool {
        self.has_reader.load(SeqCst)
    }

    pub fn is_busy(&self, context: &Context) -> bool {
        self.queue.bytes() > busy_bytes(context)
    }

    pub fn wait_while_busy(&self, context: &Context) {
        self.queue.wait_until_at_most(|| busy_bytes(context));
    }
}

/// What has moved from the buffer into a pipe still counts against the buffer's limit.
fn busy_bytes(context: &Context) -> usize {
    BUSY_BYTES.saturating_add(context.room_in_buffer())
}
