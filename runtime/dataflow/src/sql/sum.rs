//! `sum` as Polars has it: 0 over no rows, where SQLite's gives null.

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};

use super::values;
use crate::state::Cell;

pub fn register(database: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    database.create_window_function("sum", 1, flags, Sum)
}

struct Sum;

#[derive(Clone, Copy, Default)]
struct Total {
    integers: i128,
    floats: Option<f64>,
}

impl Total {
    fn add(&mut self, call: &Context, sign: i8) -> rusqlite::Result<()> {
        match values::from_sql(call.get_raw(0), None) {
            None => {}
            Some(Cell::Signed(value)) => self.integers += i128::from(value) * i128::from(sign),
            Some(Cell::Unsigned(value)) => self.integers += i128::from(value) * i128::from(sign),
            Some(Cell::F64(value)) => *self.floats.get_or_insert(0.0) += value * f64::from(sign),
            Some(_) => return Err(rusqlite::Error::UserFunctionError("sum takes numbers".into())),
        }
        Ok(())
    }

    fn cell(self) -> Cell {
        match (self.floats, self.integers.try_into(), self.integers.try_into()) {
            (None, Ok(signed), _) => Cell::Signed(signed),
            (None, _, Ok(unsigned)) => Cell::Unsigned(unsigned),
            (floats, ..) => Cell::F64(floats.unwrap_or(0.0) + self.integers as f64),
        }
    }
}

impl Aggregate<Total, Cell> for Sum {
    fn init(&self, _: &mut Context) -> rusqlite::Result<Total> {
        Ok(Total::default())
    }

    fn step(&self, call: &mut Context, total: &mut Total) -> rusqlite::Result<()> {
        total.add(call, 1)
    }

    fn finalize(&self, _: &mut Context, total: Option<Total>) -> rusqlite::Result<Cell> {
        Ok(total.unwrap_or_default().cell())
    }
}

impl WindowAggregate<Total, Cell> for Sum {
    fn value(&self, total: Option<&mut Total>) -> rusqlite::Result<Cell> {
        Ok(total.copied().unwrap_or_default().cell())
    }

    fn inverse(&self, call: &mut Context, total: &mut Total) -> rusqlite::Result<()> {
        total.add(call, -1)
    }
}
