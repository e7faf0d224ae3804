//! Dataflows on a real Kafka broker. kcat reads only what is committed.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::kafka_broker::Broker;
use super::support::start_logged;
use crate::support::{Running, Scratch, eventually, finish};

const PARTITIONS: i64 = 4;
/// As in the dataflow's `assign-key`.
const KEYS: i64 = 7;

struct Rig {
    scratch: Scratch,
    broker: Broker,
    /// How many numbers have been produced.
    numbers: i64,
}

#[test]
fn a_dataflow_on_kafka_is_exact_through_kills_freezes_and_restarts() {
    let scratch = Scratch::with(&[("dataflow.yaml", include_str!("cluster.yaml"))]);
    finish(&mut scratch.pipesmith(&["build", "-o", "built", "--debug", "--with", "kafka"]), "").succeeded();
    let mut rig = Rig { scratch, broker: Broker::start(), numbers: 0 };
    for topic in ["numbers", "times"] {
        rig.run(&["topics", "create", topic, "--partitions", &PARTITIONS.to_string()], "");
    }
    partitions_are_read_in_time_order(&rig);
    a_record_fails_alone(&rig);
    kills_lose_and_repeat_nothing(&mut rig);
    copies_take_over_from_one_another(&mut rig);
}

/// One partition after another would make most of the later ones' records late.
fn partitions_are_read_in_time_order(rig: &Rig) {
    for round in 0..8 {
        rig.run(&["produce", "times", "-p", &(round % 2).to_string()], &"0\n".repeat(10));
        std::thread::sleep(Duration::from_millis(400));
    }
    rig.run(&["--from-beginning", "--drain", "--close-windows"], "");
    let counts = rig.run(&["consume", "per-second", "-Bd"], "");
    assert!(counts.lines().count() > 1, "{counts}");
    assert_eq!(counts.lines().map(|count| count.parse::<u32>().unwrap()).sum::<u32>(), 80);
}

fn a_record_fails_alone(rig: &Rig) {
    rig.run(&["produce", "sizes"], "2\n2000000\n3\n");
    rig.run(&["produce", "numbers", "-p", "2"], "-7\n");
    rig.run(&["--drain"], "");
    assert_eq!(rig.run(&["consume", "padded", "-Bd"], ""), "xx\nxxx\n");
    let form = "{{value}} {{metadata.source_topic}}/{{metadata.source_partition}} {{metadata.error}}";
    let refused = rig.run(&["consume", "refused", "-Bd", "-F", form], "");
    assert!(refused.contains("-7 numbers/2 count: it is negative\n"), "{refused}");
    assert!(
        refused.contains("2000000 sizes/0 ") && refused.contains("too large for the topic padded"),
        "{refused}"
    );
    assert_eq!(refused.lines().count(), 2);
}

/// With `--drain` a copy takes every task at once, so no session has to run out between kills.
fn kills_lose_and_repeat_nothing(rig: &mut Rig) {
    let mut random = fastrand::Rng::with_seed(9);
    for kill in 0..10 {
        rig.produce(2000);
        let _killed_on_drop = rig.start(&format!("kill-{kill}.log"), &["--drain"]);
        std::thread::sleep(Duration::from_millis(random.u64(..1500)));
    }
    rig.run(&["--drain"], "");
    rig.expect_exact_counts();
}

fn copies_take_over_from_one_another(rig: &mut Rig) {
    let first = rig.start("first.log", &[]);
    let mut second = rig.start("second.log", &[]);
    for log in ["first.log", "second.log"] {
        eventually("both copies have work", || rig.scratch.read(log).contains("taking the task"));
    }
    rig.produce(2000);
    signal(&first, "STOP");
    rig.produce(2000);
    rig.expect_exact_counts();

    // It wakes with state that is out of date, and records waiting.
    rig.produce(2000);
    signal(&first, "CONT");
    rig.produce(2000);
    rig.broker.restart();
    rig.produce(2000);
    drop(first);
    rig.produce(2000);
    rig.expect_exact_counts();
    assert_eq!(second.terminate(), Some(0), "{}", rig.scratch.read("second.log"));
    rig.run(&["--drain"], "");
    rig.expect_exact_counts();
}

fn signal(process: &Running, name: &str) {
    finish(Command::new("sh").args(["-c", &format!("kill -{name} {}", process.0.id())]), "").succeeded();
}

impl Rig {
    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.scratch.built(args);
        command.env("PIPESMITH_BROKER", format!("kafka://{}", self.broker.address));
        command
    }

    #[track_caller]
    fn run(&self, args: &[&str], stdin: &str) -> String {
        finish(&mut self.command(args), stdin).succeeded()
    }

    fn start(&self, log: &str, args: &[&str]) -> Running {
        let copy = start_logged(&self.scratch, log, &mut self.command(args));
        eventually("the copy is ready", || self.scratch.read(log).contains("msg=ready"));
        copy
    }

    /// Every partition gets numbers of every key.
    fn produce(&mut self, count: i64) {
        for partition in 0..PARTITIONS {
            let numbers =
                (self.numbers..self.numbers + count).filter(|number| number % PARTITIONS == partition);
            let lines: String = numbers.map(|number| format!("{number}\n")).collect();
            self.broker.produce("numbers", &["-p", &partition.to_string()], &lines);
        }
        self.numbers += count;
    }

    /// Each number is there once, and each key's counts run from 1 with no gap or repeat.
    #[track_caller]
    fn expect_exact_counts(&self) {
        let (mut numbers, mut counts) = (Vec::new(), BTreeMap::<i64, i64>::new());
        for record in self.broker.consume_at_least(self.numbers as usize, "counted", "%s") {
            let record: Value = serde_json::from_str(&record).unwrap();
            let number = record["number"].as_i64().unwrap();
            let expected = counts.entry(number % KEYS).and_modify(|count| *count += 1).or_insert(1);
            assert_eq!(record["count"], *expected, "for the number {number}");
            numbers.push(number);
        }
        numbers.sort_unstable();
        assert!(
            numbers.iter().copied().eq(0..self.numbers),
            "{} records for {} numbers",
            numbers.len(),
            self.numbers
        );
    }
}
