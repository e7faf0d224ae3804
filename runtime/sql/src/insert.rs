//! The statements of `sql_insert`.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Concurrency, Message, Result, bail};
use pipesmith_dsn::Driver;

use crate::argument::{self, Argument};
use crate::query::{join, with_placeholders};
use crate::session::Session;
use crate::{Capacity, Failure};

pub type Row = Vec<Argument>;

pub struct Insert<'a> {
    pub prefix: &'a str,
    pub options: &'a [String],
    pub table: &'a str,
    pub columns: &'a [String],
    pub suffix: &'a str,
    pub arguments: Mapping,
}

pub struct Inserter {
    driver: Driver,
    /// Up to `VALUES`.
    head: String,
    suffix: String,
    /// Zero if the table's own columns are meant.
    columns: usize,
    arguments: Mapping,
}

impl Insert<'_> {
    pub fn build(self, driver: Driver) -> Inserter {
        let Self { prefix, options, table, columns, suffix, arguments } = self;
        let names = if columns.is_empty() { String::new() } else { format!("({})", columns.join(",")) };
        let head = join(&[prefix, "INSERT", &options.join(" "), "INTO", table, &names, "VALUES"]);
        Inserter { driver, head, suffix: suffix.to_owned(), columns: columns.len(), arguments }
    }
}

impl Inserter {
    pub fn row(&self, batch: &[Message], index: usize) -> Result<Row> {
        let row = argument::of_message(Some(&self.arguments), batch, index)?;
        if self.columns != 0 && row.len() != self.columns {
            bail!("`columns` has {}, but `args_mapping` gave an array of {}", self.columns, row.len());
        }
        Ok(row)
    }

    /// Inserts all of the rows or none, in as few statements as the database can take.
    pub fn insert(&self, session: &mut Session, rows: &[Row]) -> Result<(), Failure> {
        let mut capacity = session.connection.capacity();
        capacity.bytes = capacity.bytes.saturating_sub(self.head.len() + self.suffix.len());
        let parts = split(rows, capacity);
        session.atomically(parts.len(), |session| {
            parts.iter().try_for_each(|rows| match rows {
                [row] => session.execute(&self.sql(rows), row),
                _ => session.execute(&self.sql(rows), &rows.concat()),
            })
        })
    }

    pub fn concurrency(&self) -> Concurrency {
        self.arguments.concurrency()
    }

    fn sql(&self, rows: &[Row]) -> String {
        let tuples = Vec::from_iter(rows.iter().map(|row| format!("({})", vec!["?"; row.len()].join(","))));
        with_placeholders(self.driver, join(&[&self.head, &tuples.join(","), &self.suffix]))
    }
}

/// A row that is too large even alone gets a statement of its own, for the driver to refuse.
fn split(mut rows: &[Row], capacity: Capacity) -> Vec<&[Row]> {
    let mut parts = Vec::new();
    while !rows.is_empty() {
        let (mut arguments, mut bytes) = (0, 0);
        let fitting = rows.iter().take_while(|row| {
            arguments += row.len();
            bytes += row.iter().map(Argument::size).sum::<usize>();
            arguments <= capacity.arguments && bytes <= capacity.bytes
        });
        let (part, rest) = rows.split_at(fitting.count().max(1));
        parts.push(part);
        rows = rest;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_split_by_their_count_and_by_their_size() {
        let rows =
            [1, 1, 1, 1, 600, 600, 5000, 1].map(|bytes| vec![Argument::Null, Argument::Text(vec![0; bytes])]);
        let parts = split(&rows, Capacity { arguments: 7, bytes: 1000 });
        assert_eq!(Vec::from_iter(parts.iter().map(|part| part.len())), [3, 2, 1, 1, 1]);
    }
}
