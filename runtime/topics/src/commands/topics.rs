//! `topics`: listing, creating, deleting and limiting topics.

use std::io::Write;
use std::path::Path;

use lexopt::Arg::{Long, Value};
use lexopt::{Parser, ValueExt};

use super::{Command, Exit, Size, data_dir, open_topic, value, write_table};
use crate::{Position, Retention, RunLock, Store, TopicSummary, now_millis};

pub const COMMAND: Command = Command { name: "topics", help: HELP, run };

const HELP: &str = "\
Shows and manages embedded topics.

Usage: topics [list]                                Sizes, retention, and each reader's lag
       topics create TOPIC...
       topics delete TOPIC...                       With their records and readers' positions
       topics retain TOPIC... [--age A] [--size S]  Drop what is older or beyond that, once services have read it
       topics retain TOPIC... --forever             Keep everything, which is the default

Options:
      --age DURATION  Such as 90m or 7d
      --size SIZE     As stored, such as 500MB or 2GiB
      --data-dir DIR  Where topics live [PIPESMITH_DATA_DIR, or .pipesmith]";

fn run(parser: &mut Parser, out: &mut dyn Write) -> Result<(), Exit> {
    let (mut words, mut directory) = (Vec::new(), None);
    let (mut retention, mut forever) = (Retention::default(), false);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("age") => retention.age = Some(value::<humantime::Duration>(parser, "--age")?.into()),
            Long("size") => retention.bytes = Some(value::<Size>(parser, "--size")?.0),
            Long("forever") => forever = true,
            Long("data-dir") => directory = Some(parser.value()?),
            Value(word) => words.push(word.string()?),
            other => return Err(Exit::unexpected(other)),
        }
    }
    let directory = data_dir(directory)?;
    let (action, topics) = words.split_first().map_or(("list", &[][..]), |(action, rest)| (action, rest));
    let limited = retention != Retention::default();
    match (action, topics) {
        ("create" | "delete" | "retain", []) => Err(Exit::usage(format_args!("name the topics to {action}"))),
        ("retain", _) if limited == forever => {
            Err(Exit::usage("give --age, --size or both, or else --forever"))
        }
        ("retain", _) => topics.iter().try_for_each(|topic| retain(&directory, topic, retention)),
        _ if limited || forever => Err(Exit::usage("--age, --size and --forever belong to `topics retain`")),
        ("list", []) => list(&directory, out),
        ("create", _) => Ok(Store::open(&directory)?.create_topics(topics.iter().map(String::as_str))?),
        ("delete", _) => topics.iter().try_for_each(|topic| delete(&directory, topic)),
        _ => {
            Err(Exit::usage(format_args!("`{}` is none of list, create, delete and retain", words.join(" "))))
        }
    }
}

fn retain(directory: &Path, topic: &str, retention: Retention) -> Result<(), Exit> {
    let store = open_topic(directory, topic)?;
    store.set_retention(topic, retention)?;
    Ok(store.trim(now_millis())?)
}

fn delete(directory: &Path, topic: &str) -> Result<(), Exit> {
    let store = open_topic(directory, topic)?;
    // A run would keep its offset in the old topic, and skip the start of a new one.
    let _alone = RunLock::exclude_all(directory)?;
    Ok(store.delete_topic(topic)?)
}

fn list(directory: &Path, out: &mut dyn Write) -> Result<(), Exit> {
    let (positions, topics) = match Store::open_existing(directory)? {
        Some(store) => (store.positions()?, store.topics()?),
        None => Default::default(),
    };
    let rows: Vec<_> = topics.iter().map(topic_row).collect();
    write_table(out, &["TOPIC", "RECORDS", "SIZE", "FIRST", "NEXT", "RETENTION"], &rows)?;

    let rows: Vec<_> = positions.iter().filter_map(|position| reader_row(position, &topics)).collect();
    if !rows.is_empty() {
        writeln!(out)?;
        write_table(out, &["READER", "TOPIC", "NEXT", "LAG", "FAILED"], &rows)?;
    }
    Ok(())
}

fn topic_row(TopicSummary { name, offsets, bytes, retention }: &TopicSummary) -> Vec<String> {
    let age = retention.age.map(|age| humantime::format_duration(age).to_string());
    let limits: Vec<String> =
        age.into_iter().chain(retention.bytes.map(|bytes| Size(bytes).to_string())).collect();
    vec![
        name.clone(),
        offsets.end.saturating_sub(offsets.start).to_string(),
        Size(*bytes).to_string(),
        offsets.start.to_string(),
        offsets.end.to_string(),
        if limits.is_empty() { "forever".to_owned() } else { limits.join(", ") },
    ]
}

fn reader_row(position: &Position, topics: &[TopicSummary]) -> Option<Vec<String>> {
    let Position { consumer, topic, next, failed, .. } = position;
    let lag = topics.iter().find(|summary| summary.name == *topic)?.offsets.end.saturating_sub(*next);
    Some(vec![consumer.to_string(), topic.clone(), next.to_string(), lag.to_string(), failed.to_string()])
}
