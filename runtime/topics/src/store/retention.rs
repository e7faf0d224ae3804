//! Dropping old batches, and giving their space back to the file system.

use std::time::Duration;

use pipesmith_core::Result;
use rusqlite::{Connection, OptionalExtension, Row};

use super::{Store, execute};

/// Free pages up to this many are left for the next writes to reuse.
const SPARE_PAGES: u64 = 64;

/// How much of a topic to keep. The default keeps all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Retention {
    /// Since a record was written, whatever its timestamp says.
    pub age: Option<Duration>,
    /// As stored, after compression.
    pub bytes: Option<u64>,
}

impl Retention {
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let millis: Option<u64> = row.get("retain_millis")?;
        Ok(Self { age: millis.map(Duration::from_millis), bytes: row.get("retain_bytes")? })
    }

    fn millis(self) -> Option<i64> {
        self.age.map(|age| age.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl Store {
    pub fn set_retention(&self, topic: &str, retention: Retention) -> Result<()> {
        let statement = "UPDATE topics SET retain_millis = ?, retain_bytes = ? WHERE name = ?";
        self.write(|connection| {
            execute(connection, statement, (retention.millis(), retention.bytes, topic))
        })?;
        Ok(())
    }

    /// Enforces retention as of `now`. Every commit does so too.
    pub fn trim(&self, now: i64) -> Result<()> {
        self.write(|connection| enforce(connection, now))
    }
}

pub(super) fn enforce(connection: &Connection, now: i64) -> rusqlite::Result<()> {
    let limited = "SELECT * FROM topics WHERE retain_millis IS NOT NULL OR retain_bytes IS NOT NULL";
    let topics: Vec<(String, u64, Retention)> = connection
        .prepare_cached(limited)?
        .query_map([], |row| Ok((row.get("name")?, row.get("bytes")?, Retention::from_row(row)?)))?
        .collect::<Result<_, _>>()?;
    for (topic, bytes, retention) in topics {
        trim_topic(connection, &topic, bytes, retention, now)?;
    }
    release_space(connection)
}

fn trim_topic(
    connection: &Connection,
    topic: &str,
    mut bytes: u64,
    retention: Retention,
    now: i64,
) -> rusqlite::Result<()> {
    let mut oldest_unneeded = connection.prepare_cached(
        "SELECT sequence, end_offset, written, length(data) FROM batches
         WHERE topic = ?1 AND end_offset <= coalesce(
             (SELECT min(next_offset) FROM positions WHERE topic = ?1 AND holds), 9223372036854775807)
         ORDER BY end_offset LIMIT 1",
    )?;
    let read = |row: &Row| <(u64, u64, i64, u64)>::try_from(row);
    while let Some((sequence, end, written, size)) = oldest_unneeded.query_row([topic], read).optional()? {
        let too_old = retention.millis().is_some_and(|limit| now.saturating_sub(written) > limit);
        let too_large = retention.bytes.is_some_and(|limit| bytes > limit);
        if !too_old && !too_large {
            break;
        }
        bytes = bytes.saturating_sub(size);
        execute(connection, "DELETE FROM batches WHERE sequence = ?", [sequence])?;
        execute(
            connection,
            "UPDATE topics SET first_offset = ?, bytes = ? WHERE name = ?",
            (end, bytes, topic),
        )?;
    }
    Ok(())
}

pub(super) fn release_space(connection: &Connection) -> rusqlite::Result<()> {
    let free: u64 = connection.prepare_cached("PRAGMA freelist_count")?.query_row([], |row| row.get(0))?;
    if free > SPARE_PAGES {
        // Each step of the statement releases one page.
        let mut vacuum = connection.prepare("PRAGMA incremental_vacuum")?;
        let mut pages = vacuum.query([])?;
        while pages.next()?.is_some() {}
    }
    Ok(())
}
