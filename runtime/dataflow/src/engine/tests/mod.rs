//! The engine on a real store, with handlers written by hand and the time in the test's control.

mod sources;
mod state;
mod windows;

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use pipesmith_core::{Result, error};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::stop::Stop;
use pipesmith_topics::{Appends, Consumer, Reader, Record, Start, Store, Transaction};
use tempfile::TempDir;

use super::Worker;
use super::embedded::{StoreLink, lock_dataflow, prepare, run};
use crate::{Dataflow, Handler, Outputs, Service, Source, State, counter, partition};

struct Rig {
    directory: TempDir,
    store: Store,
    /// All services share it, as it runs on the test's thread.
    worker: Option<Worker<StoreLink>>,
}

impl Rig {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { store: Store::open(directory.path()).unwrap(), directory, worker: None }
    }

    fn flags(&self) -> RunFlags {
        RunFlags { data_dir: Some(self.directory.path().into()), drain: true, ..RunFlags::default() }
    }

    /// Starts a run, in place of any earlier one.
    fn start(&mut self, services: impl Into<Vec<Service>>) -> Result<()> {
        let flags = RunFlags { threads: Some(1), ..self.flags() };
        self.worker = prepare(dataflow(services), &self.store, self.directory.path(), &flags)?.pop();
        self.worker.as_mut().unwrap().install();
        Ok(())
    }

    /// Does all that there is to do at this time.
    fn at(&mut self, now: i64) {
        while self.worker.as_mut().unwrap().round(now, None, &Stop::default()).unwrap() {}
    }

    /// Writes a record for each word, in one commit.
    fn produce(&self, topic: &str, words: &str) {
        let mut appends = Appends::default();
        let topic = appends.topic(topic);
        for word in words.split_whitespace() {
            appends.push(topic, &Record { value: word.as_bytes(), ..Record::default() }).unwrap();
        }
        self.store.commit(Transaction { appends: Some(&mut appends), ..Transaction::default() }).unwrap();
    }

    fn read(&self, topic: &str, show: impl Fn(&Record) -> String) -> Vec<String> {
        let (mut reader, mut shown) = (Reader::new(topic, 0), Vec::new());
        while reader.fill(&self.store).unwrap() {
            shown.extend(reader.peek().as_ref().map(&show));
            reader.advance();
        }
        shown
    }

    fn consume(&self, topic: &str) -> String {
        self.read(topic, |record| text(record).to_owned()).join(" ")
    }

    fn errors(&self) -> Vec<String> {
        self.read("dead", |record| {
            String::from_utf8_lossy(record.headers.get(b"error").unwrap()).into_owned()
        })
    }
}

fn dataflow(services: impl Into<Vec<Service>>) -> Dataflow {
    Dataflow { name: "test/flow".into(), topics: Vec::new(), services: services.into() }
}

/// A service from the topic `in` to `out`, whose failures go to `dead`.
fn service(handler: Handler) -> Service {
    Service { dead_letter: Some("dead".into()), ..link("subject", &["in"], handler, &["out"]) }
}

fn link(name: &'static str, sources: &[&str], handler: Handler, sinks: &[&str]) -> Service {
    let sources = sources.iter().map(|topic| Source::topic(*topic, Start::Beginning(0), handler)).collect();
    Service { name, sources, sinks: sinks.iter().map(ToString::to_string).collect(), ..Service::default() }
}

fn text<'a>(record: &Record<'a>) -> &'a str {
    str::from_utf8(record.value).unwrap()
}

fn send(outputs: &mut Outputs, value: impl Display) -> Result<()> {
    outputs.send(0, None, |buffer| Ok(write!(buffer, "{value}")?))
}

fn copy(record: &Record, outputs: &mut Outputs) -> Result<()> {
    send(outputs, text(record))
}
