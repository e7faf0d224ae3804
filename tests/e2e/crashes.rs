//! Exactly once, whatever stops a dataflow: SIGKILL, SIGTERM or a write that fails.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Running, Scratch, finish};

/// Numbers are counted by their remainder, and the numbers that come out are counted in windows.
const COUNTING: &str = r#"
apiVersion: 0.6.0
meta: {name: counting, version: 0.1.0, namespace: tests}
config: {converter: json}
topics:
  numbers: {schema: {value: {type: i64}}}
  counted: {schema: {value: {type: string, converter: raw}}}
  hundreds: {schema: {value: {type: string, converter: raw}}}
services:
  count:
    sources: [{type: topic, id: numbers}]
    states:
      seen: {type: keyed-state, properties: {key: {type: i64}, value: {type: u32}}}
    partition:
      assign-key:
        run: "fn remainder(number: i64) -> Result<i64> { Ok(number % 7) }"
      transforms:
        - operator: map
          run: |
            fn with_count(number: i64) -> Result<String> {
              Ok(format!("{number} {}", seen().increment(1)))
            }
    sinks: [{type: topic, id: counted}]
  sum-up:
    sources: [{type: topic, id: counted}]
    states:
      size: {type: keyed-state, properties: {key: {type: bool}, value: {type: u32}}}
    window:
      tumbling: {duration: 100ms}
      assign-timestamp:
        run: |
          fn number(line: String, _written: i64) -> Result<i64> {
            Ok(line.split(' ').next().unwrap_or_default().parse()?)
          }
      partition:
        assign-key:
          run: "fn together(_line: String) -> Result<bool> { Ok(true) }"
        update-state:
          run: "fn grow(_line: String) -> Result<()> { size().increment(1); Ok(()) }"
      flush:
        run: |
          fn report() -> Result<String> {
            Ok(format!("{} {}", window().0, size()[0].1))
          }
    sinks: [{type: topic, id: hundreds}]
"#;

pub fn counting_dataflow() -> Scratch {
    Scratch::having_built(COUNTING)
}

pub fn lines_of(numbers: Range<usize>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}

/// Runs to the end, and expects each number below `total` once, in order, with exact counts.
fn assert_counted_once(scratch: &Scratch, total: usize) {
    let output = |args: &[&str]| finish(&mut scratch.built(args), "").succeeded();
    output(&["--from-beginning", "--drain", "--close-windows"]);
    let assert_holds = |topic: &str, expected: Vec<String>| {
        let held = output(&["consume", topic, "-Bd"]);
        assert_eq!(held.lines().zip(&expected).find(|(held, expected)| held != expected), None, "in {topic}");
        assert_eq!(held.lines().count(), expected.len(), "in {topic}");
    };
    assert_holds("counted", (0..total).map(|number| format!("{number} {}", number / 7 + 1)).collect());
    assert_holds("hundreds", (0..total).step_by(100).map(|start| format!("{start} 100")).collect());
    let sum = output(&["state", "sql", "SELECT sum(value) AS total FROM seen", "-O", "json"]);
    assert_eq!(sum, format!("{{\"total\":{total}}}\n"));
}

/// Returns just after any process commits to the store, or soon if none does. The header of SQLite's
/// shared index changes at that very moment, which a file's times are too coarse to show.
fn wait_for_a_commit(scratch: &Scratch) {
    let Ok(index) = File::open(scratch.path(".pipesmith/topics.db-shm")) else { return };
    let header = || {
        let mut bytes = [0; 48];
        index.read_at(&mut bytes, 0).map(|_| bytes).ok()
    };
    let (before, started) = (header(), Instant::now());
    while header() == before && started.elapsed() < Duration::from_millis(50) {}
}

#[test]
fn every_record_counts_once_wherever_the_kills_land() {
    // Not a whole number of windows, so that most kills find one open.
    const RECORDS_PER_KILL: usize = 230;
    let kills = std::env::var("PIPESMITH_TEST_KILLS").map_or(60, |kills| kills.parse().unwrap());
    let total = (kills * RECORDS_PER_KILL).next_multiple_of(100);
    let scratch = counting_dataflow();

    let mut random = fastrand::Rng::with_seed(10);
    let mut producer = Running::start(scratch.built(&["produce", "numbers"]).stdin(Stdio::piped()));
    let mut feed = producer.0.stdin.take().unwrap();
    for first in (0..total).step_by(RECORDS_PER_KILL) {
        let mut run = scratch.start_writing_to(&mut scratch.built(&["--from-beginning"]), "log");
        // The other kills land in recovery.
        if random.u8(..4) > 0 {
            scratch.await_log(&mut run, "log", "ready");
        }
        feed.write_all(lines_of(first..total.min(first + RECORDS_PER_KILL)).as_bytes()).unwrap();
        (0..random.u8(1..5)).for_each(|_| wait_for_a_commit(&scratch));
        assert_eq!(run.0.try_wait().unwrap(), None, "it ended by itself: {}", scratch.read("log"));
        run.0.kill().unwrap();
    }
    drop(feed);
    assert!(producer.0.wait().unwrap().success());
    assert_counted_once(&scratch, total);
}

#[test]
fn a_signal_or_a_failed_write_loses_and_repeats_nothing() {
    let scratch = counting_dataflow();
    let produce =
        |numbers| finish(&mut scratch.built(&["produce", "numbers"]), lines_of(numbers)).succeeded();

    produce(0..50_050);
    let mut run = scratch.start_writing_to(&mut scratch.built(&["--from-beginning"]), "log");
    scratch.await_log(&mut run, "log", "ready");
    assert_eq!(run.terminate(), Some(0));

    // The results of these need more than the 200 KiB that any file may now reach.
    produce(50_050..150_000);
    let error = finish(&mut scratch.capped(&["-f 200"], &["--drain"]), "").failed();
    assert!(error.contains("topics.db") && error.contains("size limit"), "{error}");
    assert_counted_once(&scratch, 150_000);
}
