//! `produce`: lines in, records out.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};
use pipesmith_core::{Result, bail, error, limits};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::{log_info, log_warn, text};

use super::{Command, Exit, Size, Writer, Writing, location, value};
use crate::{Appends, Record, TopicId, now_millis};

pub const COMMAND: Command = Command { name: "produce", help: HELP, run };

const HELP: &str = "\
Writes a record for each line of stdin to a topic, which is created if it is missing.

Usage: produce TOPIC [OPTIONS]

Options:
  -f, --file FILE            Read this file in place of stdin
      --raw                  Write the whole input as one record
      --key KEY              Give every record this key
      --key-separator TEXT   Split each line into key and value; lines without it are skipped
      --linger DURATION      Wait this long for more input before a commit [0s]
      --batch-size SIZE      Commit once this much is waiting [8MiB]
      --compression NAME     none, gzip, snappy, lz4 or zstd, on a cluster; embedded topics use LZ4
  -p, --partition N          Write to this partition
  -v, --verbose              Log each commit
      --max-message-bytes N  The largest record [268435456]
      --data-dir DIR         Where topics live [PIPESMITH_DATA_DIR, or .pipesmith]
      --broker URL           The cluster that they live on instead [PIPESMITH_BROKER]";

const BLOCK_BYTES: usize = 64 << 10;
/// How far reading may run ahead of a commit.
const QUEUED_BLOCKS: usize = 64;

pipesmith_core::choices! {
    pub enum Compression { None = "none", Gzip = "gzip", Snappy = "snappy", Lz4 = "lz4", Zstd = "zstd" }
}

#[derive(Default)]
struct Options {
    file: Option<PathBuf>,
    raw: bool,
    key: Option<Vec<u8>>,
    separator: Option<Vec<u8>>,
    linger: Duration,
    batch_bytes: Option<u64>,
    verbose: bool,
}

fn run(parser: &mut Parser, _out: &mut dyn Write) -> Result<(), Exit> {
    let (mut options, mut topic, mut place) = (Options::default(), None, RunFlags::default());
    let (mut partition, mut compression) = (None, None);
    while let Some(argument) = parser.next()? {
        match argument {
            Short('f') | Long("file") => options.file = Some(parser.value()?.into()),
            Long("raw") => options.raw = true,
            Long("key") => options.key = Some(parser.value()?.into_vec()),
            Long("key-separator") => options.separator = Some(parser.value()?.into_vec()),
            Long("linger") => options.linger = value::<humantime::Duration>(parser, "--linger")?.into(),
            Long("batch-size") => options.batch_bytes = Some(value::<Size>(parser, "--batch-size")?.0),
            Long("compression") => {
                compression = Some(value::<Compression>(parser, "--compression")?.as_str())
            }
            Short('p') | Long("partition") => partition = Some(value(parser, "--partition")?),
            Short('v') | Long("verbose") => options.verbose = true,
            Long("max-message-bytes") => limits::set_max_message_bytes(value(parser, "--max-message-bytes")?),
            Long("data-dir") => place.data_dir = Some(parser.value()?.into()),
            Long("broker") => place.broker = Some(parser.value()?.string()?),
            Value(name) if topic.is_none() => topic = Some(name.string()?),
            other => return Err(Exit::unexpected(other)),
        }
    }
    let topic = topic.ok_or_else(|| Exit::usage("name the topic to write to"))?;
    match &options.separator {
        Some(separator) if separator.is_empty() => return Err(Exit::usage("--key-separator can't be empty")),
        Some(_) if options.raw || options.key.is_some() => {
            return Err(Exit::usage("--key-separator can't be combined with --key or --raw"));
        }
        _ => {}
    }

    pipesmith_host::stop::survive_file_size_limit()?;
    let input = open_input(&options)?;
    let mut appends = Appends::default();
    let id = appends.topic(&topic);
    let writer =
        location::open(&place)?.writer(&Writing { topic: &topic, partition, compression }, &mut appends)?;
    let mut producer =
        Producer { options, writer, appends, topic: id, partial: Vec::new(), lines: 0, waiting: 0 };

    // What came before a fault in the input is still written.
    let outcome = producer.read(&read_ahead(input)?);
    producer.commit()?;
    Ok(outcome?)
}

fn open_input(options: &Options) -> Result<Box<dyn Read + Send>> {
    let input: Box<dyn Read + Send> = match &options.file {
        Some(path) => {
            Box::new(File::open(path).map_err(|cause| error!("cannot read {}: {cause}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    };
    Ok(if options.raw { input } else { Box::new(text::Reader::new(input)) })
}

/// Reads on a thread, so that an empty queue shows when the input would block.
fn read_ahead(mut input: Box<dyn Read + Send>) -> Result<Receiver<io::Result<Vec<u8>>>> {
    let (sender, blocks) = mpsc::sync_channel(QUEUED_BLOCKS);
    pipesmith_host::spawn("read", move || {
        let mut block = vec![0; BLOCK_BYTES];
        loop {
            let read = match input.read(&mut block) {
                Ok(0) => return,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|count| block[..count].to_vec()),
            };
            if sender.send(read).is_err() {
                return;
            }
        }
    })?;
    Ok(blocks)
}

struct Producer {
    options: Options,
    writer: Writer,
    appends: Appends,
    topic: TopicId,
    /// The start of a record whose end has not arrived.
    partial: Vec<u8>,
    lines: u64,
    /// How many records the next commit holds.
    waiting: u64,
}

impl Producer {
    fn read(&mut self, blocks: &Receiver<io::Result<Vec<u8>>>) -> Result<()> {
        while let Ok(first) = blocks.recv() {
            let started = Instant::now();
            let mut next = Some(first);
            while let Some(block) = next.take() {
                self.take_block(&block.map_err(|cause| error!("cannot read the input: {cause}"))?)?;
                if !self.is_due() {
                    next = blocks.recv_timeout(self.options.linger.saturating_sub(started.elapsed())).ok();
                }
            }
            self.commit()?;
        }
        if self.options.raw || !self.partial.is_empty() {
            let last = std::mem::take(&mut self.partial);
            self.push(&last, now_millis())?;
        }
        Ok(())
    }

    fn is_due(&self) -> bool {
        self.options.batch_bytes.map_or(self.appends.is_due(), |limit| self.appends.size() as u64 >= limit)
    }

    fn take_block(&mut self, mut block: &[u8]) -> Result<()> {
        let now = now_millis();
        while let Some(end) = if self.options.raw { None } else { memchr::memchr(b'\n', block) } {
            let mut joined = std::mem::take(&mut self.partial);
            let line = if joined.is_empty() {
                &block[..end]
            } else {
                joined.extend_from_slice(&block[..end]);
                &joined
            };
            self.push(line.strip_suffix(b"\r").unwrap_or(line), now)?;
            block = &block[end + 1..];
        }
        self.partial.extend_from_slice(block);
        let limit = limits::max_message_bytes();
        if self.partial.len() > limit.saturating_add(b"\r".len()) {
            bail!("record {} is over the limit of {limit} bytes (--max-message-bytes)", self.lines + 1);
        }
        Ok(())
    }

    fn push(&mut self, line: &[u8], timestamp: i64) -> Result<()> {
        self.lines += 1;
        let (key, value) = match &self.options.separator {
            None => (self.options.key.as_deref(), line),
            Some(separator) => match memchr::memmem::find(line, separator) {
                Some(at) => (Some(&line[..at]), &line[at + separator.len()..]),
                None => {
                    log_warn!("line {} is skipped: it has no key separator", self.lines);
                    return Ok(());
                }
            },
        };
        if let Err(cause) =
            self.appends.push(self.topic, &Record { key, value, timestamp, ..Record::default() })
        {
            self.appends.discard();
            return Err(cause.context(format_args!("line {}", self.lines)));
        }
        self.appends.keep();
        self.waiting += 1;
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        let records = std::mem::take(&mut self.waiting);
        if records > 0 {
            (self.writer)(&mut self.appends)?;
            if self.options.verbose {
                log_info!("committed {records} records, up to line {}", self.lines);
            }
        }
        Ok(())
    }
}
