//! The named pipes between `inproc` outputs and inputs.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use pipesmith_core::Message;
use pipesmith_host::lock;
use pipesmith_pipeline::Ack;

use crate::queue::Queue;

const MAX_BYTES: usize = 16 << 20;

pub(crate) type Pipe = Arc<Queue<(Vec<Message>, Ack)>>;

static PIPES: Mutex<BTreeMap<String, Pipe>> = Mutex::new(BTreeMap::new());

/// A pipe is closed until an input opens it.
pub(crate) fn named(name: &str) -> Pipe {
    let closed = || {
        let pipe = Queue::new(MAX_BYTES);
        pipe.close();
        Arc::new(pipe)
    };
    Arc::clone(lock(&PIPES).entry(name.to_owned()).or_insert_with(closed))
}
