//! `consume`: records in, lines out.

use std::io::Write;

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};
use pipesmith_host::flags::RunFlags;

use super::render::{Output, Printer};
use super::{Command, Exit, Reading, Viewer, location, value};
use crate::{Record, Start};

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
  -p, --partition N         Read only this partition
  -A, --all-partitions      Read all of them, which is the default
      --data-dir DIR        Where topics live [PIPESMITH_DATA_DIR, or .pipesmith]
      --broker URL          The cluster that they live on instead [PIPESMITH_BROKER]";

fn run(parser: &mut Parser, out: &mut dyn Write) -> Result<(), Exit> {
    let (mut topic, mut partition, mut consumer, mut place) = (None, None, None, RunFlags::default());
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
            Short('c') | Long("consumer") => consumer = Some(parser.value()?.string()?),
            Short('p') | Long("partition") => partition = Some(value(parser, "--partition")?),
            Short('A') | Long("all-partitions") => partition = None,
            Long("data-dir") => place.data_dir = Some(parser.value()?.into()),
            Long("broker") => place.broker = Some(parser.value()?.string()?),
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

    let reading = Reading { topic, partition, start, last, follow, consumer };
    location::open(&place)?.read(&reading, &mut Screen { printer, out })
}

struct Screen<'a> {
    printer: Printer,
    out: &'a mut dyn Write,
}

impl Viewer for Screen<'_> {
    fn show(&mut self, record: &Record, partition: i32, offset: u64) -> Result<(), Exit> {
        self.printer.print(record, partition, offset, self.out)
    }

    fn flush(&mut self) -> Result<(), Exit> {
        Ok(self.printer.flush(self.out)?)
    }
}
