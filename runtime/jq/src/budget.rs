//! Bounds on the steps, memory and stack that a query takes for one message.
//!
//! jaq has none. It does ask its context for the program at every step, and leaves building values to
//! their type, so both can be counted. Neither may fail, and `try` must not catch a limit anyway, so
//! passing one unwinds to [`within`].

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use jaq_core::data::HasLut;
use jaq_core::{DataT, Lut};
use jaq_json::{Num, Rc, Val};
use pipesmith_core::{Error, Result, error, limits};

use crate::value::Json;

const STEPS_PER_INPUT_BYTE: usize = 100;
/// Copying this much takes about as long as a step.
const BYTES_PER_STEP: usize = 256;
/// Roughly what a paused filter keeps on the heap.
const CONTEXT_BYTES: usize = 256;
/// The time that multiplying takes grows much faster than the numbers do.
const MAX_INTEGER_BITS: u64 = 1 << 20;
/// One container in this many is searched for its depth, which freeing it will need in stack.
const CONTAINERS_PER_SEARCH: usize = 4096;

struct Budget {
    steps: Cell<usize>,
    bytes: Cell<usize>,
    containers: Cell<usize>,
    /// The stack grows down to here.
    stack_end: Cell<usize>,
}

thread_local! {
    static LEFT: Budget = const {
        Budget { steps: Cell::new(0), bytes: Cell::new(0), containers: Cell::new(0), stack_end: Cell::new(0) }
    };
}

/// Runs a query on a message of this size.
pub fn within<T>(input_bytes: usize, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let bytes = limits::max_working_bytes();
    LEFT.with(|left| {
        left.steps.set((bytes / 16).saturating_add(input_bytes.saturating_mul(STEPS_PER_INPUT_BYTE)));
        left.bytes.set(bytes);
        left.containers.set(0);
        left.stack_end.set((&raw const bytes).addr().saturating_sub(pipesmith_host::stack_bytes() / 4));
    });
    // Whatever the query has half built is dropped with it.
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|payload| match payload.downcast::<Error>() {
        Ok(limit) => Err(*limit),
        Err(other) => panic::resume_unwind(other),
    })
}

/// Ends the query. This is not a panic, so no hook hears of it.
#[cold]
pub fn abandon(limit: Error) -> ! {
    panic::resume_unwind(Box::new(limit))
}

#[inline]
pub fn spend_steps(steps: usize) {
    LEFT.with(|left| match left.steps.get().checked_sub(steps) {
        Some(rest) => left.steps.set(rest),
        None => {
            abandon(error!("the jq query takes more than the limit of steps; --max-message-bytes raises it"))
        }
    });
}

#[inline]
fn spend_bytes(bytes: usize) {
    LEFT.with(|left| match left.bytes.get().checked_sub(bytes) {
        Some(rest) => left.bytes.set(rest),
        None => abandon(limits::too_big()),
    });
}

/// Charges for a value that is put in a container, and for its text unless that is shared.
pub fn keep(value: Val) -> Val {
    spend_steps(1);
    spend_bytes(size_of::<Val>() + if is_shared(&value) { 0 } else { own_bytes(&value) });
    value
}

/// Charges for the places that an assignment past its end adds to an array.
pub fn stretch(places: usize) {
    spend_bytes(places * size_of::<Val>());
}

/// Charges for writing a value as text.
pub fn write(bytes: usize) {
    spend_steps(bytes / 16);
}

/// Checks a new array or object.
pub fn container(value: Val) -> Val {
    let built = LEFT.with(|left| left.containers.replace(left.containers.get() + 1));
    let mut effort = 4 * limits::MAX_VALUE_DEPTH;
    if (built + 1).is_multiple_of(CONTAINERS_PER_SEARCH)
        && is_deeper(&value, limits::MAX_VALUE_DEPTH, &mut effort)
    {
        abandon(limits::too_deep());
    }
    value
}

/// Gives up, saying no, once it has looked at `effort` values.
fn is_deeper(value: &Val, depth: usize, effort: &mut usize) -> bool {
    let mut search = |items: &mut dyn Iterator<Item = &Val>| {
        for item in items {
            let Some(rest) = effort.checked_sub(1) else { break };
            *effort = rest;
            if depth == 0 || is_deeper(item, depth - 1, effort) {
                return true;
            }
        }
        false
    };
    match value {
        Val::Arr(items) => search(&mut items.iter()),
        Val::Obj(map) => search(&mut map.values()),
        _ => false,
    }
}

/// `+` appends in place, unless what is on its left is shared.
pub fn add(left: &Val, right: &Val) {
    let copied = if is_shared(left) { own_bytes(left) } else { 0 };
    spend_steps(1 + copied / BYTES_PER_STEP);
    spend_bytes(own_bytes(right));
}

pub fn multiply(left: &Val, right: &Val) {
    match (left, right) {
        (Val::TStr(text) | Val::BStr(text), times @ Val::Num(_))
        | (times @ Val::Num(_), Val::TStr(text) | Val::BStr(text)) => {
            spend_bytes(text.len().saturating_mul(jaq_std::ValT::as_f64(times).unwrap_or_default() as usize));
        }
        (Val::Num(Num::BigInt(int)), _) | (_, Val::Num(Num::BigInt(int))) => {
            if int.bits() > MAX_INTEGER_BITS {
                abandon(error!(
                    "the jq query makes an integer of more than the limit of {MAX_INTEGER_BITS} bits"
                ));
            }
            spend_steps(int.bits() as usize / BYTES_PER_STEP);
        }
        _ => {}
    }
}

fn own_bytes(value: &Val) -> usize {
    match value {
        Val::TStr(text) | Val::BStr(text) => text.len(),
        Val::Arr(items) => size_of_val(items.as_slice()),
        Val::Obj(map) => map.len() * size_of::<(usize, Val, Val)>(),
        _ => 0,
    }
}

fn is_shared(value: &Val) -> bool {
    match value {
        Val::TStr(text) | Val::BStr(text) => !text.is_unique(),
        Val::Arr(items) => Rc::strong_count(items) > 1,
        Val::Obj(map) => Rc::strong_count(map) > 1,
        _ => false,
    }
}

pub struct Data;

impl DataT for Data {
    type V<'a> = Json;
    type Data<'a> = Metered<'a>;
}

/// The program, as each running or paused filter holds it.
pub struct Metered<'a>(&'a Lut<Data>);

impl<'a> Metered<'a> {
    pub fn new(program: &'a Lut<Data>) -> Self {
        spend_bytes(CONTEXT_BYTES);
        Self(program)
    }
}

impl Clone for Metered<'_> {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Metered<'_> {
    fn drop(&mut self) {
        LEFT.with(|left| left.bytes.set(left.bytes.get().saturating_add(CONTEXT_BYTES)));
    }
}

impl<'a> HasLut<'a, Data> for Metered<'a> {
    fn lut(&self) -> &'a Lut<Data> {
        let here = 0u8;
        if (&raw const here).addr() < LEFT.with(|left| left.stack_end.get()) {
            abandon(error!("the jq query recurses past the limit of its stack; is its recursion unbounded?"));
        }
        spend_steps(1);
        self.0
    }
}
