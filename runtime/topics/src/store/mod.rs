//! The SQLite file that holds topics, positions and state.

mod catalog;
mod commit;
mod format;
mod retention;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pipesmith_core::{Error, Result, error};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, TransactionBehavior};

pub use catalog::TopicSummary;
pub use commit::{Changes, Transaction};
pub use retention::Retention;

use crate::batch::Batch;
use crate::reader::Start;

/// One connection to a data directory's store. Any number may be open, in any processes.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// Whether the file has been searched for damage, which precedes the first write.
    examined: Cell<bool>,
}

/// Who a position or a changelog belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Consumer {
    /// A dataflow's `namespace/name`, or the kind of reader outside dataflows.
    pub group: String,
    /// The service, or the reader's id.
    pub name: String,
}

/// How far a consumer has read a topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub consumer: Consumer,
    pub topic: String,
    /// The offset of the first record that it has not finished with.
    pub next: u64,
    /// How many of the records before it failed.
    pub failed: u64,
    /// Whether retention must keep what it has yet to read.
    pub holds: bool,
}

impl Consumer {
    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.to_owned(), name: name.to_owned() }
    }
}

impl Display for Consumer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.group, self.name)
    }
}

impl Store {
    /// The sequence number that the next record will get. Every record below it is readable.
    pub fn horizon(&self) -> Result<u64> {
        let found = self.row("SELECT next FROM sequence", [], |row| row.get(0))?;
        found.ok_or_else(|| self.damaged("its sequence is missing"))
    }

    /// The offsets that a topic holds, if it exists.
    pub fn offsets(&self, topic: &str) -> Result<Option<Range<u64>>> {
        let query = "SELECT first_offset, next_offset FROM topics WHERE name = ?";
        self.row(query, [topic], |row| Ok(row.get(0)?..row.get(1)?))
    }

    /// Loads the batch that holds `offset`, or else the first after it, and returns its first offset.
    pub(crate) fn read(&self, topic: &str, offset: u64, batch: &mut Batch) -> Result<Option<u64>> {
        let query = "SELECT sequence, end_offset, records, data FROM batches
                     WHERE topic = ? AND end_offset > ? ORDER BY end_offset LIMIT 1";
        let found = self.row(query, (topic, offset), |row| {
            let (end, records): (u64, u64) = (row.get(1)?, row.get(2)?);
            let sound = batch.unpack(row.get_ref(3)?.as_blob()?, row.get(0)?).is_some();
            Ok(end.checked_sub(records).filter(|_| sound && batch.len() as u64 == records))
        })?;
        let damage =
            || self.damaged(format_args!("the batch at offset {offset} of topic {topic} is unreadable"));
        found.map(|first| first.ok_or_else(damage)).transpose()
    }

    fn position(&self, consumer: &Consumer, topic: &str) -> Result<Option<Position>> {
        let query = "SELECT * FROM positions WHERE consumer_group = ? AND consumer = ? AND topic = ?";
        self.row(query, (&consumer.group, &consumer.name, topic), position_from)
    }

    /// The saved position, or else the one that `start` names. Either way it holds records back.
    pub fn starting_position(&self, consumer: Consumer, topic: &str, start: Start) -> Result<Position> {
        let (next, failed) = match self.position(&consumer, topic)? {
            Some(saved) => (saved.next, saved.failed),
            None => (start.resolve(self.offsets(topic)?.unwrap_or_default()), 0),
        };
        Ok(Position { consumer, topic: topic.to_owned(), next, failed, holds: true })
    }

    /// Gives `apply` every batch of a consumer's changelog, oldest first, from one snapshot.
    pub fn replay(&self, consumer: &Consumer, mut apply: impl FnMut(&Batch) -> Option<()>) -> Result<()> {
        let query = "SELECT data FROM changes WHERE consumer_group = ? AND consumer = ? ORDER BY id";
        let mut batch = Batch::default();
        let applied = self.rows(query, (&consumer.group, &consumer.name), |row| {
            Ok(batch.unpack(row.get_ref(0)?.as_blob()?, 0).and_then(|()| apply(&batch)))
        })?;
        let applied: Option<()> = applied.into_iter().collect();
        applied.ok_or_else(|| self.damaged(format_args!("the state of {consumer} is unreadable")))
    }

    fn row<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let statement = self.connection.prepare_cached(query);
        let found = statement.and_then(|mut statement| statement.query_row(parameters, read));
        found.optional().map_err(|cause| self.fault(cause))
    }

    fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let statement = self.connection.prepare_cached(query);
        let found = statement.and_then(|mut statement| statement.query_map(parameters, read)?.collect());
        found.map_err(|cause| self.fault(cause))
    }

    /// Runs `change` as one transaction. It takes the write lock first, because SQLite fails a read
    /// that turns into a write at once, however long it may wait.
    fn write<T>(&self, change: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        if !self.examined.get() {
            self.examine()?;
            self.examined.set(true);
        }
        let attempt = || {
            let transaction =
                rusqlite::Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
            let outcome = change(&transaction)?;
            transaction.commit().map(|()| outcome)
        };
        attempt().map_err(|cause| self.fault(cause))
    }

    fn fault(&self, cause: rusqlite::Error) -> Error {
        fault(&self.path, cause)
    }

    fn damaged(&self, detail: impl Display) -> Error {
        damaged(&self.path, detail)
    }
}

fn execute(connection: &Connection, statement: &str, parameters: impl Params) -> rusqlite::Result<usize> {
    connection.prepare_cached(statement)?.execute(parameters)
}

fn position_from(row: &Row) -> rusqlite::Result<Position> {
    Ok(Position {
        consumer: Consumer { group: row.get("consumer_group")?, name: row.get("consumer")? },
        topic: row.get("topic")?,
        next: row.get("next_offset")?,
        failed: row.get("failed")?,
        holds: row.get("holds")?,
    })
}

fn fault(path: &Path, cause: rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => damaged(path, cause),
        Some(ErrorCode::SystemIoFailure) => {
            error!(
                "cannot use the store {}: {cause}; the disk may be full or failing, or the file past a size limit",
                path.display()
            )
        }
        _ => error!("cannot use the store {}: {cause}", path.display()),
    }
}

fn damaged(path: &Path, detail: impl Display) -> Error {
    error!(
        "the store {} is damaged ({detail}): restore it from a backup, or use another --data-dir",
        path.display()
    )
}
