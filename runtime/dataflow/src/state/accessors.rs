//! How a step reads and writes its service's states.
//!
//! Used where it has no meaning, an accessor panics, which fails the record and says why.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::{Address, Cell, ColumnType, Schema, Shape, Stored};
use crate::context::{self, Context};

/// The columns of a row state as a struct. [`row!`](crate::row!) declares one.
pub trait Row: Default {
    const COLUMNS: &[(&str, ColumnType)];

    fn from_cells(cells: &[Cell]) -> Option<Self>;

    fn to_cells(&self) -> Box<[Cell]>;
}

/// Declares a struct with a field for each column, and implements [`Row`] for it.
#[macro_export]
macro_rules! row {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident { $($column:literal => $field:ident: $ty:ty),* $(,)? }) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $visibility struct $name {
            $(pub $field: $ty,)*
        }

        impl $crate::Row for $name {
            const COLUMNS: &'static [(&'static str, $crate::ColumnType)] =
                &[$(($column, <$ty as $crate::ColumnValue>::TYPE)),*];

            fn from_cells(cells: &[$crate::Cell]) -> ::std::option::Option<Self> {
                let mut cells = cells.iter();
                ::std::option::Option::Some(Self { $($field: $crate::ColumnValue::from_cell(cells.next()?)?),* })
            }

            fn to_cells(&self) -> ::std::boxed::Box<[$crate::Cell]> {
                ::std::boxed::Box::new([$($crate::ColumnValue::to_cell(&self.$field)),*])
            }
        }
    };
}

fn find(context: &Context, name: &str, fits: impl Fn(&Schema) -> bool) -> usize {
    let states = context.service().map_or(&[][..], |service| &service.layout.states);
    let found = states.iter().position(|schema| schema.name == name && fits(schema));
    found.unwrap_or_else(|| panic!("the running service has no state {name} of this type"))
}

fn is_counter(schema: &Schema) -> bool {
    matches!(schema.shape, Shape::Counter)
}

/// The current key's count. SDF stores a `u32` and hands out an `i32`; the bits are the same.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    table: usize,
}

pub fn counter(name: &str) -> Counter {
    Counter { table: context::read(|context| find(context, name, is_counter)) }
}

impl Counter {
    pub fn get(&self) -> i32 {
        context::read(|context| count(context.get(self.table))).cast_signed()
    }

    pub fn set(&self, value: i32) {
        context::write(|context| context.put(self.table, |_| Some(Stored::Count(value.cast_unsigned()))));
    }

    /// Returns the new count.
    pub fn increment(&self, by: i32) -> i32 {
        let mut sum = 0;
        context::write(|context| {
            context.put(self.table, |stored| {
                sum = count(stored).wrapping_add_signed(by);
                Some(Stored::Count(sum))
            });
        });
        sum.cast_signed()
    }
}

fn count(stored: Option<&Stored>) -> u32 {
    if let Some(Stored::Count(count)) = stored { *count } else { 0 }
}

/// Every key of a counter with its count, sorted by key.
pub fn counts(name: &str) -> Vec<(String, u32)> {
    context::read(|context| {
        let table =
            context.table(Address { service: context.running, table: find(context, name, is_counter) });
        let entries = table.into_iter().flat_map(|table| table.sorted());
        entries.map(|(key, stored)| (key.to_owned(), count(Some(stored)))).collect()
    })
}

/// One of [`counts`], as `apiVersion` 0.4.0 has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CountItem {
    pub key: String,
    pub value: u32,
}

pub fn count_items(name: &str) -> Vec<CountItem> {
    counts(name).into_iter().map(|(key, value)| CountItem { key, value }).collect()
}

/// A copy of the current key's row.
#[derive(Clone)]
pub struct RowHandle<R> {
    table: usize,
    row: R,
}

pub fn row<R: Row>(name: &str) -> RowHandle<R> {
    let fits = |schema: &Schema| {
        let declared = schema.columns().iter().map(|column| (column.name.as_str(), column.ty));
        !is_counter(schema) && declared.eq(R::COLUMNS.iter().copied())
    };
    context::read(|context| {
        let table = find(context, name, fits);
        let row = if let Some(Stored::Row { cells, .. }) = context.get(table) {
            R::from_cells(cells)
        } else {
            None
        };
        RowHandle { table, row: row.unwrap_or_default() }
    })
}

impl<R: Row> RowHandle<R> {
    /// Stores the copy, and renews its `ttl`.
    pub fn update(&self) -> anyhow::Result<()> {
        let cells = self.row.to_cells();
        context::write(|context| {
            let updated_at = context.now;
            context.put(self.table, |_| Some(Stored::Row { updated_at, cells }));
        });
        Ok(())
    }

    pub fn delete(&self) -> anyhow::Result<()> {
        context::write(|context| context.put(self.table, |_| None));
        Ok(())
    }
}

impl<R> Deref for RowHandle<R> {
    type Target = R;

    fn deref(&self) -> &R {
        &self.row
    }
}

impl<R> DerefMut for RowHandle<R> {
    fn deref_mut(&mut self) -> &mut R {
        &mut self.row
    }
}

impl<R: fmt::Debug> fmt::Debug for RowHandle<R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.row.fmt(f)
    }
}
