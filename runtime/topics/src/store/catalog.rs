//! Listing, creating and deleting what a store holds.

use std::ops::Range;

use pipesmith_core::{Result, bail};

use super::retention::{self, Retention};
use super::{Consumer, Position, Store, execute, position_from};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicSummary {
    pub name: String,
    pub offsets: Range<u64>,
    /// As stored, after compression.
    pub bytes: u64,
    pub retention: Retention,
}

impl Store {
    /// Creates those of the topics that are missing.
    pub fn create_topics<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let names: Vec<&str> = names.into_iter().collect();
        names.iter().copied().try_for_each(check_topic_name)?;
        let statement = "INSERT OR IGNORE INTO topics (name) VALUES (?)";
        self.write(|connection| {
            names.iter().try_for_each(|name| execute(connection, statement, [name]).map(drop))
        })
    }

    pub fn topics(&self) -> Result<Vec<TopicSummary>> {
        self.rows("SELECT * FROM topics ORDER BY name", [], |row| {
            Ok(TopicSummary {
                name: row.get("name")?,
                offsets: row.get("first_offset")?..row.get("next_offset")?,
                bytes: row.get("bytes")?,
                retention: Retention::from_row(row)?,
            })
        })
    }

    pub fn positions(&self) -> Result<Vec<Position>> {
        self.rows("SELECT * FROM positions ORDER BY consumer_group, consumer, topic", [], position_from)
    }

    /// The consumers that have a changelog.
    pub fn stateful_consumers(&self) -> Result<Vec<Consumer>> {
        let query = "SELECT DISTINCT consumer_group, consumer FROM changes ORDER BY 1, 2";
        self.rows(query, [], |row| Ok(Consumer { group: row.get(0)?, name: row.get(1)? }))
    }

    /// Deletes a topic with its records and every position in it.
    pub fn delete_topic(&self, topic: &str) -> Result<()> {
        self.write(|connection| {
            execute(connection, "DELETE FROM batches WHERE topic = ?", [topic])?;
            execute(connection, "DELETE FROM positions WHERE topic = ?", [topic])?;
            execute(connection, "DELETE FROM topics WHERE name = ?", [topic])?;
            retention::release_space(connection)
        })
    }

    /// Deletes a consumer's changelog and, if asked, its positions.
    pub fn delete_consumer(&self, consumer: &Consumer, with_positions: bool) -> Result<()> {
        let who = (&consumer.group, &consumer.name);
        self.write(|connection| {
            execute(connection, "DELETE FROM changes WHERE consumer_group = ? AND consumer = ?", who)?;
            if with_positions {
                execute(connection, "DELETE FROM positions WHERE consumer_group = ? AND consumer = ?", who)?;
            }
            retention::release_space(connection)
        })
    }
}

fn check_topic_name(name: &str) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if !(1..=63).contains(&name.len()) || !name.bytes().all(allowed) || name.trim_matches('-') != name {
        bail!("{name:?} can't name a topic: use 1 to 63 of a-z, 0-9 and -, with no hyphen at either end");
    }
    Ok(())
}
