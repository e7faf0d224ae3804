//! The built dataflow, the place where its topics live, and what it has been fed.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

use crate::servers::kafka::broker::Broker;
use crate::servers::support::start_logged;
use crate::support::{Running, Scratch, eventually, finish};

/// As in the dataflow's `assign-key`.
const KEYS: usize = 7;
const TIMES_PER_WINDOW: usize = 10;

pub enum Place {
    Embedded,
    Kafka(Broker),
    /// With its address.
    Fluvio(String),
}

pub struct Rig {
    pub scratch: Scratch,
    pub place: Place,
    /// Of the topics `numbers` and `times`.
    pub partitions: usize,
    /// What the name of each topic starts with.
    pub prefix: String,
    /// How many numbers have been produced.
    pub numbers: usize,
    /// How many windows have been filled.
    windows: usize,
}

impl Rig {
    pub fn new(place: Place) -> Self {
        // A Fluvio cluster outlives the test, so each run has names of its own.
        let (prefix, clusters) = match place {
            Place::Fluvio(_) => {
                (format!("t{}-", SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()), "fluvio")
            }
            Place::Embedded | Place::Kafka(_) => (String::new(), "kafka"),
        };
        let dataflow = include_str!("dataflow.yaml").replace("namespace: ", &format!("namespace: {prefix}"));
        let scratch = Scratch::with(&[("dataflow.yaml", &dataflow)]);
        scratch.build_with("dataflow.yaml", &["--with", clusters]);
        let partitions = if let Place::Embedded = place { 1 } else { 4 };
        Self { scratch, place, partitions, prefix, numbers: 0, windows: 0 }
    }

    pub fn broker(&self) -> &Broker {
        let Place::Kafka(broker) = &self.place else { panic!("the topics are not on Kafka") };
        broker
    }

    pub fn broker_mut(&mut self) -> &mut Broker {
        let Place::Kafka(broker) = &mut self.place else { panic!("the topics are not on Kafka") };
        broker
    }

    /// `words` are split at spaces, and `@` in them stands for the prefix.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.scratch.built(&[]);
        command.args(words.replace('@', &self.prefix).split_whitespace()).env("RUN", &self.prefix);
        match &self.place {
            Place::Embedded => &mut command,
            Place::Kafka(broker) => command.env("PIPESMITH_BROKER", format!("kafka://{}", broker.address)),
            Place::Fluvio(address) => command
                .env("PIPESMITH_BROKER", format!("fluvio://{}", address.trim_start_matches("fluvio://"))),
        };
        command
    }

    #[track_caller]
    pub fn run(&self, words: &str) -> String {
        self.feed(words, "")
    }

    #[track_caller]
    pub fn feed(&self, words: &str, stdin: &str) -> String {
        finish(&mut self.command(words), stdin).succeeded()
    }

    /// Its stderr.
    #[track_caller]
    pub fn fail(&self, words: &str) -> String {
        finish(&mut self.command(words), "").failed()
    }

    pub fn start(&self, log: &str, words: &str) -> Running {
        let mut copy = start_logged(&self.scratch, log, &mut self.command(words));
        self.scratch.await_log(&mut copy, log, "msg=ready");
        copy
    }

    /// Every partition gets numbers of every key.
    pub fn produce_numbers(&mut self, count: usize) {
        for partition in 0..self.partitions {
            let numbers = (self.numbers + partition..self.numbers + count).step_by(self.partitions);
            let lines: String = numbers.map(|number| format!("{number}\n")).collect();
            match &self.place {
                Place::Kafka(broker) => broker.produce("numbers", &["-p", &partition.to_string()], &lines),
                _ => _ = self.feed(&format!("produce @numbers -p {partition}"), &lines),
            }
        }
        self.numbers += count;
    }

    /// Each window's records go to one partition, so only time order keeps them from being late.
    pub fn fill_windows(&mut self, count: usize) {
        for window in self.windows..self.windows + count {
            let lines = format!("{}\n", window * 1000).repeat(TIMES_PER_WINDOW);
            self.feed(&format!("produce @times -p {}", window * 3 % self.partitions), &lines);
        }
        self.windows += count;
    }

    #[track_caller]
    pub fn expect_full_windows(&self) {
        self.run("--drain --close-windows");
        assert_eq!(self.run("consume @per-second -Bd"), format!("{TIMES_PER_WINDOW}\n").repeat(self.windows));
    }

    /// Each number is there once, and each key's counts run from 1 with no gap or repeat. On Kafka
    /// it is kcat that reads, and only what is committed.
    #[track_caller]
    pub fn expect_exact_counts(&self) {
        let mut records = Vec::new();
        eventually("every number is counted", || {
            records = match &self.place {
                Place::Kafka(broker) => broker.consume("counted", "%s"),
                _ => self.run("consume @counted -Bd").lines().map(str::to_owned).collect(),
            };
            if let Place::Fluvio(_) = self.place {
                // At least once: a record may be written again, but with the same count.
                let mut seen = BTreeSet::new();
                records.retain(|record| seen.insert(record.clone()));
            }
            records.len() >= self.numbers
        });
        let (mut numbers, mut counts) = (Vec::new(), BTreeMap::new());
        for record in records {
            let record: Value = serde_json::from_str(&record).unwrap();
            let number = record["number"].as_u64().unwrap() as usize;
            let expected = counts.entry(number % KEYS).and_modify(|count| *count += 1).or_insert(1);
            assert_eq!(record["count"], *expected, "for the number {number}");
            numbers.push(number);
        }
        numbers.sort_unstable();
        let (found, wanted) = (numbers.len(), self.numbers);
        assert!(numbers.into_iter().eq(0..wanted), "{found} records for {wanted} numbers");
    }
}
