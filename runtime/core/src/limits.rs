//! The bounds that keep bad input from exhausting memory or the stack.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Error, error};

/// The stack of every thread that runs mappings. It is address space: only the pages in use cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// How deep JSON input may nest.
pub const MAX_JSON_DEPTH: usize = 1_000;

/// How deep a value may nest and still be written. Mappings can build values deeper than their input.
pub const MAX_VALUE_DEPTH: usize = 10_000;

static MAX_MESSAGE_BYTES: AtomicUsize = AtomicUsize::new(256 << 20);

#[inline]
pub fn max_message_bytes() -> usize {
    MAX_MESSAGE_BYTES.load(Relaxed)
}

pub fn set_max_message_bytes(bytes: usize) {
    MAX_MESSAGE_BYTES.store(bytes, Relaxed);
}

/// The memory that work on one message may take. The floor keeps a low message limit from starving mappings.
#[inline]
pub fn max_working_bytes() -> usize {
    max_message_bytes().saturating_mul(4).max(64 << 20)
}

#[cold]
pub fn too_big() -> Error {
    let mebibytes = max_working_bytes() >> 20;
    error!("this message needs more than {mebibytes} MiB of memory; --max-message-bytes raises the limit")
}

#[cold]
pub fn too_deep() -> Error {
    error!("the value is nested more than {MAX_VALUE_DEPTH} levels deep")
}
