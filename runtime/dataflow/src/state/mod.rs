//! Keyed state. It lives in memory, and is stored as a log of what changed.

mod accessors;
mod cell;
mod changelog;
mod layout;
mod table;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

pub use accessors::{CountItem, Counter, Row, RowHandle, count_items, counter, counts, row};
pub use cell::{Cell, ColumnType, ColumnValue};
pub(crate) use layout::{Column, Layout, Schema, Shape};
use pipesmith_core::{json, number};
pub(crate) use table::{Stored, Table};

use crate::window::Progress;

/// Everything that one service remembers.
#[derive(Default)]
pub(crate) struct ServiceState {
    pub layout: Layout,
    pub progress: Progress,
    pub grace: i64,
    /// The states that its SQL can name: its own, and those it borrows.
    pub visible: Vec<(String, Address)>,
    pub database: OnceCell<rusqlite::Connection>,
    /// A table for each state. With windows, those of the window that was flushed last.
    resting: Vec<Table>,
    open: BTreeMap<i64, Vec<Table>>,
    log: changelog::Written,
}

/// Where a state is among the services of one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub service: usize,
    pub table: usize,
}

impl ServiceState {
    pub fn tables(&self, window: Option<i64>) -> Option<&[Table]> {
        window.map_or(Some(&self.resting), |start| self.open.get(&start)).map(Vec::as_slice)
    }

    pub fn tables_mut(&mut self, window: Option<i64>) -> Option<&mut [Table]> {
        window.map_or(Some(&mut self.resting), |start| self.open.get_mut(&start)).map(Vec::as_mut_slice)
    }

    pub fn open_windows(&self) -> impl ExactSizeIterator<Item = i64> {
        self.open.keys().copied()
    }

    /// Returns whether the window is new.
    pub fn open_window(&mut self, start: i64) -> bool {
        let Entry::Vacant(window) = self.open.entry(start) else { return false };
        window.insert(self.layout.empty_tables());
        true
    }

    pub fn forget_window(&mut self, start: i64) {
        self.open.remove(&start);
    }

    /// Closes a window for good. Its state stays readable until the next one closes.
    pub fn close_window(&mut self, start: i64) {
        self.progress.flushed = Some(start);
        if let Some(tables) = self.open.remove(&start) {
            self.resting = tables;
        }
    }

    /// Returns whether the watermark moved.
    pub fn advance_watermark(&mut self, time: i64) -> bool {
        let moved = self.progress.watermark < Some(time);
        if moved {
            self.progress.watermark = Some(time);
        }
        moved
    }

    /// Moves the watermark on by `millis` if that closes a window, and returns whether it did.
    pub fn skip_to_due_window(&mut self, millis: i64) -> bool {
        let before = self.progress;
        self.progress.watermark = before.watermark.map(|watermark| watermark.saturating_add(millis.max(0)));
        let closes = self.due_window().is_some();
        if !closes {
            self.progress = before;
        }
        closes
    }

    /// The earliest open window, if the watermark has passed it.
    pub fn due_window(&self) -> Option<i64> {
        let closed = self.layout.grid?.closed_up_to(self.progress, self.grace);
        self.open_windows().next().filter(|&start| start <= closed)
    }

    /// Removes the rows of one state that were last updated before `cutoff`.
    pub fn expire(&mut self, table: usize, cutoff: i64) {
        self.open.values_mut().chain([&mut self.resting]).for_each(|tables| tables[table].expire(cutoff));
    }

    /// An open window and all of its state.
    pub fn window_json(&self, start: i64, end: i64) -> Vec<u8> {
        let mut out = format!(r#"{{"start":{start},"end":{end},"states":"#).into_bytes();
        let states = self.layout.states.iter().zip(self.tables(Some(start)).unwrap_or_default());
        write_object(&mut out, states.map(|(schema, table)| (&*schema.name, (schema, table))), write_state);
        out.push(b'}');
        out
    }
}

fn write_state((schema, table): (&Schema, &Table), out: &mut Vec<u8>) {
    write_object(out, table.sorted(), |stored, out| match stored {
        Stored::Count(count) => number::write_uint((*count).into(), out),
        Stored::Row { cells, .. } => {
            write_object(
                out,
                schema.columns().iter().map(|column| &*column.name).zip(cells),
                Cell::write_json,
            );
        }
    });
}

pub(crate) fn write_object<'a, T>(
    out: &mut Vec<u8>,
    members: impl IntoIterator<Item = (&'a str, T)>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    out.push(b'{');
    for (index, (name, value)) in members.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        json::write_string(name.as_bytes(), out);
        out.push(b':');
        write(value, out);
    }
    out.push(b'}');
}
