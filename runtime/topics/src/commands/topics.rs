//! `topics`: lists, creates, deletes and limits them.

use std::io::Write;

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};
use pipesmith_host::flags::RunFlags;

use super::{Command, Exit, Size, location, value};
use crate::Retention;

pub const COMMAND: Command = Command { name: "topics", help: HELP, run };

const HELP: &str = "\
Shows and manages topics.

Usage: topics [list]                                Sizes, retention, and each reader's lag
       topics create TOPIC...
       topics delete TOPIC...                       With their records and readers' positions
       topics retain TOPIC... [--age A] [--size S]  Drop what is older or beyond that, once services have read it
       topics retain TOPIC... --forever             Keep everything, which is the default

Options:
  -p, --partitions N  How many partitions to create, on a cluster
      --age DURATION  Such as 90m or 7d
      --size SIZE     As stored, such as 500MB or 2GiB
      --data-dir DIR  Where topics live [PIPESMITH_DATA_DIR, or .pipesmith]
      --broker URL    The cluster that they live on instead [PIPESMITH_BROKER]";

fn run(parser: &mut Parser, out: &mut dyn Write) -> Result<(), Exit> {
    let (mut words, mut place, mut partitions) = (Vec::new(), RunFlags::default(), None);
    let (mut retention, mut forever) = (Retention::default(), false);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("age") => retention.age = Some(value::<humantime::Duration>(parser, "--age")?.into()),
            Long("size") => retention.bytes = Some(value::<Size>(parser, "--size")?.0),
            Long("forever") => forever = true,
            Short('p') | Long("partitions") => partitions = Some(value(parser, "--partitions")?),
            Long("data-dir") => place.data_dir = Some(parser.value()?.into()),
            Long("broker") => place.broker = Some(parser.value()?.string()?),
            Value(word) => words.push(word.string()?),
            other => return Err(Exit::unexpected(other)),
        }
    }
    let location = location::open(&place)?;
    let (action, topics) = words.split_first().map_or(("list", &[][..]), |(action, rest)| (action, rest));
    let limited = retention != Retention::default();
    match (action, topics) {
        ("create" | "delete" | "retain", []) => Err(Exit::usage(format_args!("name the topics to {action}"))),
        ("retain", _) if limited == forever => {
            Err(Exit::usage("give --age, --size or both, or else --forever"))
        }
        ("retain", _) => topics.iter().try_for_each(|topic| location.retain(topic, retention)),
        _ if limited || forever => Err(Exit::usage("--age, --size and --forever belong to `topics retain`")),
        ("list", []) => location.list(out),
        ("create", _) => Ok(topics.iter().try_for_each(|topic| location.create(topic, partitions))?),
        ("delete", _) => topics.iter().try_for_each(|topic| location.delete(topic)),
        _ => {
            Err(Exit::usage(format_args!("`{}` is none of list, create, delete and retain", words.join(" "))))
        }
    }
}
