//! The one way in which records, positions and state reach the store: together.

use pipesmith_core::Result;
use rusqlite::Connection;

use super::{Consumer, Position, Store, execute, retention};
use crate::appends::Appends;
use crate::batch::Packed;
use crate::record::now_millis;

/// What is stored entirely or not at all.
#[derive(Debug, Default)]
pub struct Transaction<'a> {
    /// Left empty by the commit.
    pub appends: Option<&'a mut Appends>,
    pub positions: &'a [Position],
    pub changes: &'a [Changes],
}

/// An addition to a consumer's changelog.
#[derive(Debug)]
pub struct Changes {
    pub consumer: Consumer,
    pub batches: Vec<Packed>,
    /// The batches hold the whole state, so the changelog before them can go.
    pub is_snapshot: bool,
}

impl Store {
    /// Returns once the transaction is on disk.
    pub fn commit(&self, transaction: Transaction) -> Result<()> {
        let Transaction { appends, positions, changes } = transaction;
        let (span, batches) = appends.map(|appends| (appends.span(), appends.take())).unwrap_or_default();
        let now = now_millis();
        self.write(|connection| {
            append(connection, &batches, span, now)?;
            positions.iter().try_for_each(|position| save_position(connection, position))?;
            changes.iter().try_for_each(|changes| log_changes(connection, changes))?;
            retention::enforce(connection, now)
        })
    }

    /// Saves where each consumer of a group starts. Those that the group no longer has keep their
    /// positions, but stop holding records back from retention.
    pub fn subscribe(&self, group: &str, positions: &[Position]) -> Result<()> {
        self.write(|connection| {
            execute(connection, "UPDATE positions SET holds = 0 WHERE consumer_group = ?", [group])?;
            positions.iter().try_for_each(|position| save_position(connection, position))
        })
    }
}

fn append(connection: &Connection, batches: &[(&str, Packed)], span: u64, now: i64) -> rusqlite::Result<()> {
    if batches.is_empty() {
        return Ok(());
    }
    let mut reserve =
        connection.prepare_cached("UPDATE sequence SET next = next + ?1 RETURNING next - ?1")?;
    let mut extend = connection.prepare_cached(
        "INSERT INTO topics (name, next_offset, bytes) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET next_offset = next_offset + ?2, bytes = bytes + ?3 RETURNING next_offset",
    )?;
    let mut insert = connection.prepare_cached("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)")?;

    let sequence: u64 = reserve.query_row([span], |row| row.get(0))?;
    for (topic, batch) in batches {
        let end: u64 = extend.query_row((topic, batch.records, batch.bytes.len()), |row| row.get(0))?;
        insert.execute((sequence + batch.first_ordinal, topic, end, batch.records, now, &batch.bytes))?;
    }
    Ok(())
}

fn save_position(connection: &Connection, position: &Position) -> rusqlite::Result<()> {
    let Position { consumer, topic, next, failed, holds } = position;
    let values = (&consumer.group, &consumer.name, topic, next, failed, holds);
    execute(connection, "REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
}

fn log_changes(connection: &Connection, changes: &Changes) -> rusqlite::Result<()> {
    let Consumer { group, name } = &changes.consumer;
    if changes.is_snapshot {
        execute(connection, "DELETE FROM changes WHERE consumer_group = ? AND consumer = ?", (group, name))?;
    }
    for batch in &changes.batches {
        execute(connection, "INSERT INTO changes VALUES (NULL, ?, ?, ?)", (group, name, &batch.bytes))?;
    }
    Ok(())
}
