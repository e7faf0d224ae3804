//! A state as a read-only SQLite table, indexed on `_key`. Nothing is copied to make it.
#![allow(unsafe_code, reason = "rusqlite's traits for virtual tables are unsafe to implement")]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::ops::Range;

use rusqlite::types::ValueRef;
use rusqlite::vtab::{self, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};

use super::values;
use crate::context;
use crate::state::{Address, ColumnType, Schema, Shape, Stored, Table};

/// The two query plans.
const SCAN: c_int = 0;
const LOOKUP: c_int = 1;

thread_local! {
    static LAST_READ: std::cell::Cell<Option<Address>> = const { std::cell::Cell::new(None) };
}

/// The state that a query last read from, since the previous call.
pub fn take_last_read() -> Option<Address> {
    LAST_READ.take()
}

pub fn register(database: &Connection, name: &str, schema: &Schema, address: Address) -> Result<()> {
    const MODULE: Module<StateTable> = Module::eponymous_only_module();
    let mut columns = vec![("_key", ColumnType::String)];
    columns.extend(schema.columns().iter().map(|column| (column.name.as_str(), column.ty)));
    columns.push(match schema.shape {
        Shape::Counter => ("value", ColumnType::U32),
        Shape::Row(_) => ("_updated_at", ColumnType::I64),
    });
    let definition = values::create_table("state", columns.into_iter().map(|(name, ty)| (name, Some(ty))));
    database.create_module(name, &MODULE, Some((CString::new(definition)?, address)))
}

fn read_table<T>(address: Address, reader: impl FnOnce(&Table) -> Option<T>) -> Option<T> {
    context::read(|context| reader(context.table(address)?))
}

#[repr(C)]
struct StateTable {
    base: ffi::sqlite3_vtab,
    address: Address,
}

// SAFETY: the only pointers are those in `base`. They belong to the connection, which owns this
// table and is used by one thread at a time.
unsafe impl Send for StateTable {}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab for StateTable {
    type Aux = (CString, Address);
    type Cursor<'a> = Cursor;

    fn connect(
        _: &mut VTabConnection,
        registered: Option<&Self::Aux>,
        _module: &str,
        _database: &str,
        table: &str,
        _arguments: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (definition, address) =
            registered.cloned().ok_or_else(|| Error::ModuleError(table.to_owned()))?;
        Ok((definition.into(), Self { base: ffi::sqlite3_vtab::default(), address }))
    }

    fn best_index(&self, plan: &mut IndexInfo) -> Result<bool> {
        let on_key = plan.constraints().enumerate().position(|(index, constraint)| {
            constraint.is_usable()
                && constraint.column() == 0
                && constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ
                && plan.collation(index).is_ok_and(|collation| collation == "BINARY")
        });
        let rows = match on_key {
            Some(constraint) => {
                plan.constraint_usage(constraint).set_argv_index(1);
                1
            }
            None => read_table(self.address, |table| Some(table.slot_count())).unwrap_or(0) + 100,
        };
        plan.set_idx_num(if on_key.is_some() { LOOKUP } else { SCAN });
        plan.set_estimated_rows(rows as i64);
        plan.set_estimated_cost(rows as f64);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor> {
        LAST_READ.set(Some(self.address));
        Ok(Cursor { base: ffi::sqlite3_vtab_cursor::default(), address: self.address, slots: 0..0 })
    }
}

#[repr(C)]
struct Cursor {
    base: ffi::sqlite3_vtab_cursor,
    address: Address,
    /// The slots still to visit, from the current one.
    slots: Range<usize>,
}

impl Cursor {
    fn skip_deleted(&mut self) {
        let found =
            read_table(self.address, |table| self.slots.clone().find(|&slot| table.at(slot).is_some()));
        self.slots.start = found.unwrap_or(self.slots.end);
    }
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for Cursor {
    fn filter(&mut self, plan: c_int, _: Option<&CStr>, arguments: &Filters) -> Result<()> {
        let slots = read_table(self.address, |table| {
            // SQLite checks the condition again, so a scan is always right.
            let slot = match arguments.iter().next().filter(|_| plan == LOOKUP) {
                Some(ValueRef::Null) => None,
                Some(ValueRef::Integer(key)) => table.slot_of(&key.to_string()),
                Some(key @ ValueRef::Text(_)) => table.slot_of(key.as_str().ok()?),
                _ => return Some(0..table.slot_count()),
            };
            slot.map(|slot| slot..slot + 1)
        });
        self.slots = slots.unwrap_or_default();
        self.skip_deleted();
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.slots.start += 1;
        self.skip_deleted();
        Ok(())
    }

    fn eof(&self) -> bool {
        self.slots.is_empty()
    }

    fn column(&self, result: &mut vtab::Context, column: c_int) -> Result<()> {
        let set = read_table(self.address, |table| {
            Some(match (table.at(self.slots.start)?, column as usize) {
                ((key, _), 0) => result.set_result(key),
                ((_, Stored::Count(count)), _) => result.set_result(count),
                ((_, Stored::Row { updated_at, cells }), column) => match cells.get(column - 1) {
                    Some(cell) => result.set_result(cell),
                    None => result.set_result(updated_at),
                },
            })
        });
        set.unwrap_or(Ok(()))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.slots.start as i64)
    }
}
