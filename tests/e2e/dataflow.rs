//! Dataflows as they are used: live, and beside other processes.

use crate::support::{Scratch, eventually, finish};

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

#[test]
fn records_flow_through_a_running_merge_and_on_into_a_pipeline() {
    let scratch = Scratch::with(&[("dataflow.yaml", MERGE), ("relay.yaml", RELAY)]);
    let pipesmith = |args: &[&str], stdin: &str| finish(&mut scratch.pipesmith(args), stdin);
    scratch.build("dataflow.yaml");
    pipesmith(&["produce", "adult"], r#"{"name":"Too early","age":50}"#).succeeded();

    let mut run = scratch.start_writing_to(&mut scratch.built(&[]), "log");
    scratch.await_log(&mut run, "log", "ready");
    let _follower =
        scratch.start_writing_to(&mut scratch.pipesmith(&["consume", "people", "-B"]), "followed");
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
