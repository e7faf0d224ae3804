//! What a step can reach without being handed it: its service's state, its key and its window.
//!
//! The context is thread-local, so package crates reach it as inline steps do. It is never
//! borrowed while a step's own code runs.

use std::cell::RefCell;
use std::fmt::{self, Write};

use pipesmith_core::{Result, error};

use crate::state::{Address, ServiceState, Stored, Table};

thread_local! {
    static CONTEXT: RefCell<Context> = RefCell::default();
}

#[derive(Default)]
pub(crate) struct Context {
    /// The state of each service that this thread runs.
    pub services: Vec<ServiceState>,
    /// The index of the service whose record is being processed.
    pub running: usize,
    /// The start of the window that is being entered or flushed.
    pub window: Option<i64>,
    /// The wall clock, in milliseconds.
    pub now: i64,
    key: Option<KeyType>,
    /// The key as states hold it.
    key_text: String,
    /// The latest timestamp that the record was assigned.
    assigned: Option<i64>,
    undo: Vec<Undo>,
}

enum Undo {
    Write { window: Option<i64>, table: usize, slot: usize, previous: Option<Stored> },
    Open { window: i64 },
}

pub(crate) fn read<T>(reader: impl FnOnce(&Context) -> T) -> T {
    CONTEXT.with_borrow(reader)
}

#[inline]
pub(crate) fn write<T>(writer: impl FnOnce(&mut Context) -> T) -> T {
    CONTEXT.with_borrow_mut(writer)
}

/// Makes this thread the home of these services' states.
pub(crate) fn install(services: Vec<ServiceState>) {
    CONTEXT.set(Context { services, ..Context::default() });
}

impl Context {
    pub fn service(&self) -> Option<&ServiceState> {
        self.services.get(self.running)
    }

    /// A state as the running step sees it, or `None` in a window that nothing has entered.
    pub fn table(&self, address: Address) -> Option<&Table> {
        let window = self.window.filter(|_| address.service == self.running);
        self.services[address.service].tables(window)?.get(address.table)
    }

    /// The current key's value in one of the running service's own states.
    pub fn get(&self, table: usize) -> Option<&Stored> {
        self.require_key(table);
        self.table(Address { service: self.running, table })?.get(&self.key_text)
    }

    /// Replaces the current key's value, until the record fails.
    pub fn put(&mut self, table: usize, change: impl FnOnce(Option<&Stored>) -> Option<Stored>) {
        self.require_key(table);
        self.enter_window();
        let window = self.window;
        if let Some(tables) = self.services[self.running].tables_mut(window) {
            let (slot, previous) = tables[table].update(&self.key_text, change);
            self.undo.push(Undo::Write { window, table, slot, previous });
        }
    }

    /// A panic fails the record, and is the only way out of accessors that return no `Result`.
    fn require_key(&self, table: usize) {
        assert!(
            self.key.is_some(),
            "the state {} has no current key outside a partition: read it with sql()",
            self.services[self.running].layout.states[table].name
        );
    }

    fn enter_window(&mut self) {
        if let Some(window) = self.window
            && self.services[self.running].open_window(window)
        {
            self.undo.push(Undo::Open { window });
        }
    }

    /// Makes the record's writes stand, and returns whether it moved the watermark.
    #[inline]
    pub fn keep(&mut self) -> bool {
        self.undo.clear();
        self.assigned.take().is_some_and(|time| self.services[self.running].advance_watermark(time))
    }

    /// Takes back everything that the record did.
    pub fn discard(&mut self) {
        (self.key, self.window, self.assigned) = (None, None, None);
        let service = &mut self.services[self.running];
        while let Some(undo) = self.undo.pop() {
            match undo {
                Undo::Write { window, table, slot, previous } => {
                    if let Some(tables) = service.tables_mut(window) {
                        tables[table].restore(slot, previous);
                    }
                }
                Undo::Open { window } => service.forget_window(window),
            }
        }
    }
}

/// The key of a partition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyType {
    String(String),
    U64(u64),
    I64(i64),
    Bool(bool),
}

macro_rules! keys_from {
    ($($variant:ident($convert:path): $($ty:ty),+;)+) => {$($(
        impl From<$ty> for KeyType {
            fn from(key: $ty) -> Self {
                Self::$variant($convert(key))
            }
        }
    )+)+};
}

keys_from! {
    String(String::from): String;
    String(float_text): f32, f64;
    U64(u64::from): u8, u16, u32, u64;
    I64(i64::from): i8, i16, i32, i64;
    Bool(bool::from): bool;
}

fn float_text(float: impl fmt::Display) -> String {
    float.to_string()
}

impl fmt::Display for KeyType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::String(key) => key.fmt(f),
            Self::U64(key) => key.fmt(f),
            Self::I64(key) => key.fmt(f),
            Self::Bool(key) => key.fmt(f),
        }
    }
}

/// The key of the partition that the step runs in.
pub fn key() -> Option<KeyType> {
    read(|context| context.key.clone())
}

/// The start and end of the window that the step runs in. Outside one, all of time.
pub fn window() -> (i64, i64) {
    let bounds =
        |context: &Context| Some((context.window?, context.service()?.layout.grid?.end(context.window?)));
    read(bounds).unwrap_or((i64::MIN, i64::MAX))
}

/// Runs `body` with `key` selecting state.
#[inline]
pub fn partition(key: impl Into<KeyType>, body: impl FnOnce() -> Result<()>) -> Result<()> {
    set_key(Some(key.into()));
    let outcome = body();
    set_key(None);
    outcome
}

fn set_key(key: Option<KeyType>) {
    write(|context| {
        context.key_text.clear();
        match &key {
            Some(KeyType::String(text)) => context.key_text.push_str(text),
            Some(other) => _ = write!(context.key_text, "{other}"),
            None => {}
        }
        context.key = key;
    });
}

/// Runs `body` in each open window that covers `timestamp`, and fails if all of them have closed.
#[inline]
pub fn in_windows<T: Clone>(timestamp: i64, value: T, mut body: impl FnMut(T) -> Result<()>) -> Result<()> {
    let (mut start, last, slide) = assign(timestamp)?;
    while start < last {
        set_window(Some(start));
        body(value.clone())?;
        start += slide;
    }
    if start == last {
        set_window(Some(start));
        body(value)?;
    }
    set_window(None);
    Ok(())
}

/// Returns the first and last start of the windows to enter, and the step between them.
fn assign(timestamp: i64) -> Result<(i64, i64, i64)> {
    write(|context| {
        let windowed = context.service().and_then(|service| Some((service, service.layout.grid?)));
        let (service, grid) = windowed.ok_or_else(|| error!("the service has no window"))?;
        let (first, last) = grid.covering(timestamp, service.progress, service.grace)?;
        context.assigned = context.assigned.max(Some(timestamp));
        Ok((first, last, grid.slide))
    })
}

pub(crate) fn set_window(start: Option<i64>) {
    write(|context| context.window = start);
}

/// Notes that the record has passed the window's transforms, so that the window will be flushed.
pub fn enter_window() {
    write(Context::enter_window);
}
