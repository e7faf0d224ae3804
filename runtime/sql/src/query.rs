//! The statements of `sql_raw` and `sql_select`.

use std::fmt::Write;

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Concurrency, Message, Result, error};
use pipesmith_dsn::Driver;

use crate::argument::{self, Argument};

pub struct Query {
    pub sql: Interpolation,
    pub arguments: Option<Mapping>,
}

/// A query, made ready for one message.
pub struct Statement {
    pub sql: String,
    pub arguments: Vec<Argument>,
}

impl Query {
    pub fn statement(&self, batch: &[Message], index: usize) -> Result<Statement> {
        let arguments = argument::of_message(self.arguments.as_ref(), batch, index)?;
        let sql = self.sql.bytes(batch, index).map_err(|cause| cause.context("query"))?;
        Ok(Statement {
            sql: String::from_utf8(sql).map_err(|_| error!("the query is not UTF-8"))?,
            arguments,
        })
    }

    pub fn concurrency(&self) -> Concurrency {
        self.sql.concurrency().max(self.arguments.as_ref().map(Mapping::concurrency).unwrap_or_default())
    }
}

pub struct Select<'a> {
    pub prefix: &'a str,
    pub columns: &'a [String],
    pub table: &'a str,
    pub condition: &'a str,
    pub suffix: &'a str,
    pub arguments: Option<Mapping>,
}

impl Select<'_> {
    /// The SQL, and its arguments if it has a place for any.
    pub fn build(self, driver: Driver) -> (String, Option<Mapping>) {
        let Self { prefix, columns, table, condition, suffix, arguments } = self;
        let keyword = if condition.trim().is_empty() { "" } else { "WHERE" };
        let sql = join(&[prefix, "SELECT", &columns.join(", "), "FROM", table, keyword, condition, suffix]);
        let arguments = arguments.filter(|_| !keyword.is_empty() || sql.contains('?'));
        (with_placeholders(driver, sql), arguments)
    }
}

/// The clauses that are not empty, with spaces between.
pub fn join(clauses: &[&str]) -> String {
    Vec::from_iter(clauses.iter().copied().filter(|clause| !clause.is_empty())).join(" ")
}

/// For PostgreSQL, numbers each `?` and turns `??` into the operator `?`.
pub fn with_placeholders(driver: Driver, sql: String) -> String {
    if driver != Driver::Postgres {
        return sql;
    }
    let mut numbered = String::with_capacity(3 * sql.len());
    let mut rest = sql.as_str();
    let mut count = 0;
    while let Some((before, after)) = rest.split_once('?') {
        numbered.push_str(before);
        rest = after.strip_prefix('?').unwrap_or(after);
        if rest.len() < after.len() {
            numbered.push('?');
        } else {
            count += 1;
            let _ = write!(numbered, "${count}");
        }
    }
    numbered + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_select_numbers_its_placeholders_for_postgres() {
        let (columns, condition) = (&["a".to_owned(), "b".to_owned()], "a = ? AND b ?? ?");
        let sql = |driver| {
            Select { prefix: "", columns, table: "t", condition, suffix: "LIMIT ?", arguments: None }
                .build(driver)
                .0
        };
        assert_eq!(sql(Driver::Postgres), "SELECT a, b FROM t WHERE a = $1 AND b ? $2 LIMIT $3");
        assert_eq!(sql(Driver::Sqlite), "SELECT a, b FROM t WHERE a = ? AND b ?? ? LIMIT ?");
    }
}
