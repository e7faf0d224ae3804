//! `consume`: records in, lines out.

use std::io::Write;
use std::time::Duration;

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};
use pipesmith_core::error;

use super::render::{Output, Printer};
use super::{Command, Exit, check_partition, data_dir, open_topic, value};
use crate::{Consumer, Position, Reader, Start, Store, Transaction};

pub const COMMAND: Command = Command { name: "consume", help: HELP, run };

const HELP: &str = "\
Prints a topic's records. It starts at the end, and waits for more, unless told otherwise.

Usage: consume TOPIC [OPTIONS]

Options:
  -B, --beginning           Start at the beginning
  -H, --head N              Start N records after the beginning
  -T, --tail N              Start N records before the end
      --start OFFSET        Start at this offset
      --end OFFSET          Stop after this offset
  -d, --disable-continuous  Stop at the end
  -k, --key-value           Print `[key] value`
  -O, --output FORM         dynamic, text, raw, binary, json, table or full-table [dynamic]
  -F, --format TEMPLATE     With {{key}}, {{value}}, {{offset}}, {{partition}}, {{time}} or {{metadata.NAME}}
  -c, --consumer ID         Save the position under this name, and resume from it
  -p, --partition N         An embedded topic has only partition 0
  -A, --all-partitions      The same as -p 0
      --data-dir DIR        Where topics live [PIPESMITH_DATA_DIR, or .pipesmith]";

const POLL_INTERVAL: Duration = Duration::from_millis(25);
/// The group of the positions that `--consumer` saves.
const GROUP: &str = "consumer";

fn run(parser: &mut Parser, out: &mut dyn Write) -> Result<(), Exit> {
    let (mut topic, mut directory, mut consumer) = (None, None, None);
    let (mut starts, mut last, mut follow) = (Vec::new(), None, true);
    let (mut output, mut template, mut with_key) = (None, None, false);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('B') | Long("beginning") => starts.push(Start::Beginning(0)),
            Short('H') | Long("head") => starts.push(Start::Beginning(value(parser, "--head")?)),
            Short('T') | Long("tail") => starts.push(Start::End(value(parser, "--tail")?)),
            Long("start") => starts.push(Start::Offset(value(parser, "--start")?)),
            Long("end") => last = Some(value::<u64>(parser, "--end")?),
            Short('d') | Long("disable-continuous") => follow = false,
            Short('k') | Long("key-value") => with_key = true,
            Short('O') | Long("output") => output = Some(value::<Output>(parser, "--output")?),
            Short('F') | Long("format") => template = Some(value(parser, "--format")?),
            Short('c') | Long("consumer") => {
                consumer = Some(Consumer::new(GROUP, &parser.value()?.string()?))
            }
            Short('p') | Long("partition") => check_partition(parser)?,
            Short('A') | Long("all-partitions") => {}
            Long("data-dir") => directory = Some(parser.value()?),
            Value(name) if topic.is_none() => topic = Some(name.string()?),
            other => return Err(Exit::unexpected(other)),
        }
    }
    let topic = topic.ok_or_else(|| Exit::usage("name the topic to read"))?;
    let start = match starts[..] {
        [] => Start::End(0),
        [start] => start,
        // Scripts that always pass -B can still narrow it.
        [Start::Beginning(0), start] | [start, Start::Beginning(0)] => start,
        _ => return Err(Exit::usage("give only one of -H, -T and --start")),
    };
    let printer = match (template, output) {
        (Some(_), Some(_)) => return Err(Exit::usage("give only one of --format and --output")),
        (Some(template), None) => Printer::Template(template),
        (None, output) => Printer::new(output.unwrap_or(Output::Dynamic), with_key),
    };

    let store = open_topic(&data_dir(directory)?, &topic)?;
    let kept = store.offsets(&topic)?.unwrap_or_default();
    let first = match consumer.clone() {
        Some(consumer) => store.starting_position(consumer, &topic, start)?.next,
        None => start.resolve(kept.clone()),
    };
    let reader = Reader::new(&topic, first);
    let end =
        last.map_or(u64::MAX, |last| last.saturating_add(1)).min(if follow { u64::MAX } else { kept.end });
    Session { store, reader, printer, consumer }.print_until(end, follow, out)
}

struct Session {
    store: Store,
    reader: Reader,
    printer: Printer,
    consumer: Option<Consumer>,
}

impl Session {
    fn print_until(&mut self, end: u64, follow: bool, out: &mut dyn Write) -> Result<(), Exit> {
        let mut saved = None;
        loop {
            while self.reader.offset() < end
                && self.reader.fill(&self.store)?
                && self.reader.offset() < end
                && let Some(record) = self.reader.peek()
            {
                self.printer.print(&record, self.reader.offset(), out)?;
                self.reader.advance();
            }
            self.printer.flush(out)?;
            if saved.replace(self.reader.offset()) != Some(self.reader.offset()) {
                self.save_position()?;
            }
            if !follow || self.reader.offset() >= end {
                return Ok(());
            }
            std::thread::sleep(POLL_INTERVAL);
            if self.store.offsets(self.reader.topic())?.is_none() {
                return Err(error!("the topic {} was deleted", self.reader.topic()).into());
            }
        }
    }

    fn save_position(&self) -> pipesmith_core::Result<()> {
        let Some(consumer) = self.consumer.clone() else { return Ok(()) };
        let (topic, next) = (self.reader.topic().to_owned(), self.reader.offset());
        let positions = &[Position { consumer, topic, next, failed: 0, holds: false }];
        self.store.commit(Transaction { positions, ..Transaction::default() })
    }
}
