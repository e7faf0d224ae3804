//! Dataflows as they are used: live, beside other processes, and killed.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Running, Scratch, eventually, finish, repository};

const MERGE: &str = "
apiVersion: 0.6.0
meta: {name: merge, version: 0.1.0, namespace: tests}
config: {converter: json}
types:
  person: {type: object, properties: {name: {type: string}, age: {type: u8}}}
topics:
  child: {schema: {value: {type: person}}}
  adult: {schema: {value: {type: person}}}
  people: {schema: {value: {type: person}}}
services:
  gather:
    sources: [{type: topic, id: child}, {type: topic, id: adult}]
    dead-letter: unreadable
    sinks: [{type: topic, id: people}]
";

const RELAY: &str = r#"
input: {topic: {name: unreadable}}
pipeline:
  processors:
    - mapping: root = "%v:%v %s".format(@source_topic, @source_offset, content())
output: {topic: {name: complaints, key: '${! @topic_offset }'}}
"#;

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

fn start_writing_to(scratch: &Scratch, command: &mut Command, file: &str) -> Running {
    let file = File::create(scratch.path(file)).unwrap();
    Running::start(command.stdout(file.try_clone().unwrap()).stderr(file))
}

#[test]
fn records_flow_through_a_running_merge_and_on_into_a_pipeline() {
    let scratch = Scratch::with(&[("dataflow.yaml", MERGE), ("relay.yaml", RELAY)]);
    let pipesmith = |args: &[&str], stdin: &str| finish(&mut scratch.pipesmith(args), stdin);
    scratch.build("dataflow.yaml");
    pipesmith(&["produce", "adult"], r#"{"name":"Too early","age":50}"#).succeeded();

    let mut run = start_writing_to(&scratch, &mut scratch.built(&[]), "log");
    eventually("the dataflow is ready", || scratch.read("log").contains("ready"));
    let _follower =
        start_writing_to(&scratch, &mut scratch.pipesmith(&["consume", "people", "-B"]), "followed");
    pipesmith(&["produce", "adult"], "{\"name\":\"Ines\",\"age\":41}\nnonsense\n").succeeded();
    pipesmith(&["produce", "child"], r#"{"name":"Otto","age":7}"#).succeeded();

    let people = "{\"age\":41,\"name\":\"Ines\"}\n{\"age\":7,\"name\":\"Otto\"}\n";
    eventually("both people arrive", || scratch.read("followed") == people);
    assert_eq!(pipesmith(&["consume", "people", "-Bd"], "").succeeded(), people);
    assert!(finish(&mut scratch.built(&["--drain"]), "").failed().contains("tests/merge is already running"));
    assert!(pipesmith(&["topics", "delete", "adult"], "").failed().contains("stop it first"));
    assert_eq!(run.terminate(), Some(0));
    assert!(scratch.read("log").contains("topic adult offset 2"));

    scratch.build("relay.yaml");
    for _ in 0..2 {
        finish(&mut scratch.built(&["--drain"]), "").succeeded();
        assert_eq!(pipesmith(&["consume", "complaints", "-Bdk"], "").succeeded(), "[0] adult:2 nonsense\n");
    }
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
    const KILLS: usize = 60;
    const RECORDS_PER_KILL: usize = 250;
    let scratch = Scratch::with(&[("dataflow.yaml", COUNTING)]);
    scratch.build("dataflow.yaml");

    let mut random = fastrand::Rng::with_seed(10);
    let mut producer = Running::start(scratch.built(&["produce", "numbers"]).stdin(Stdio::piped()));
    let mut feed = producer.0.stdin.take().unwrap();
    let mut numbers = 0..;
    for _ in 0..KILLS {
        let run = start_writing_to(&scratch, &mut scratch.built(&["--from-beginning"]), "log");
        if random.u8(..4) > 0 {
            eventually("the dataflow is ready", || scratch.read("log").contains("ready"));
        }
        let lines: String =
            numbers.by_ref().take(RECORDS_PER_KILL).map(|number| format!("{number}\n")).collect();
        feed.write_all(lines.as_bytes()).unwrap();
        (0..random.u8(1..5)).for_each(|_| wait_for_a_commit(&scratch));
        // Dropping it sends SIGKILL.
        drop(run);
    }
    drop(feed);
    assert!(producer.0.wait().unwrap().success());

    let output = |args: &[&str]| finish(&mut scratch.built(args), "").succeeded();
    output(&["--from-beginning", "--drain", "--close-windows"]);
    let total = KILLS * RECORDS_PER_KILL;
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

/// The `join` and `word-count` examples wrote this store. Never write it again: add one for each new format.
#[test]
fn a_store_of_format_1_can_still_be_read() {
    let scratch = Scratch::copy_of(&repository().join("tests/fixtures/store-format-1"));
    let output = |args: &[&str]| finish(scratch.pipesmith(args).args(["--data-dir", "."]), "").succeeded();

    let template = "{{key}} {{value}} {{metadata.source_offset}}";
    assert_eq!(
        output(&["consume", "unpriced", "-Bd", "-F", template]),
        "till-1 {\"route\":7,\"seats\":1} 1\n"
    );
    let query = "SELECT destination, cents, (SELECT sum(value) FROM uses) AS words FROM current_fare WHERE _key = '4'";
    assert_eq!(output(&["state", "sql", query]), "destination  cents  words\nHarbour      275    10\n");
    let row = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let listed: Vec<_> = (output(&["state"]) + &output(&["topics"])).lines().map(row).collect();
    for expected in
        ["examples/word-count/rank-words uses counter 6 1 75000", "examples/join/price-tickets tickets 3 0 1"]
    {
        assert!(listed.iter().any(|line| line == expected), "{listed:#?}");
    }
}
