//! The inputs, and their metadata.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use super::rig::{Rig, assert_becomes};
use crate::support::{Running, eventually, finish};

#[test]
fn inputs_get_what_was_kept_and_all_that_is_sent_after_ready() {
    let rig = Rig::start(include_str!("read.yaml"));
    let mut nats = rig.nats();
    nats.request("numbers", "colour: red\r\n", "early");
    let pushing = json!({"durable_name": "pushing", "deliver_subject": "pushed", "ack_policy": "explicit"});
    nats.ask(
        "$JS.API.CONSUMER.DURABLE.CREATE.numbers.pushing",
        json!({"stream_name": "numbers", "config": pushing}),
    );
    rig.redis_script(
        "XADD first 7-1 colour green text early\nXADD first 7-2 other bodiless\nRPUSH jobs a b c\n",
    );
    let publish = |args: &[&str], content: &str| {
        finish(rig.mosquitto("mosquitto_pub", args).arg("-s"), content).succeeded();
    };
    publish(&["-t", "sensors/a", "-q", "1", "-r"], "early");

    let file = |name| File::create(rig.scratch.path(name)).unwrap();
    let mut reader = Running::start(rig.executable().stdout(file("read")).stderr(file("log")));
    rig.scratch.await_log(&mut reader, "log", "ready");
    assert_eq!(rig.redis(&["PUBLISH", "news.local", "hello"]), "1\n");
    rig.redis_script("PUBLISH other again\nXADD second 8-1 text late colour blue\n");
    publish(&["-t", "sensors/b", "-q", "0"], "late");
    publish(&["-t", "sensors/c", "-q", "2"], &"x".repeat(100_000));
    nats.request("numbers", "colour: blue\r\n", "late");
    // NATS confirms no subscription. It answers with a status while nobody listens.
    eventually("a request is acknowledged", || {
        nats.request("news.local", "colour: pink\r\n", "hello").payload == "+ACK"
    });

    let expected = [
        "nats hello news.local colour=pink asks=true",
        "all early numbers colour=red sequence=1 time=true",
        "all late numbers colour=blue sequence=2 time=true",
        "new late",
        "bound early",
        "bound late",
        "stream early 7-1 colour=green",
        "stream late 8-1 colour=blue",
        "list a",
        "list b",
        "list c",
        "channel hello",
        "channel again",
        "mqtt early 5 sensors/a qos=1 retained=true",
        "mqtt late 4 sensors/b qos=0 retained=false",
        "mqtt xxxxx 100000 sensors/c qos=2 retained=false",
    ];
    assert_becomes(expected, || rig.scratch.read("read").lines().map(str::to_owned).collect());
    assert_eq!(reader.terminate(), Some(0));
    assert!(rig.scratch.read("log").contains("entry 7-2 of first lacks the `body_key`"));
    assert!(rig.redis(&["XPENDING", "first", ""]).starts_with("1\n7-2\n7-2\n"));
    assert!(rig.redis(&["XPENDING", "second", ""]).starts_with("0\n"));
}

#[test]
fn behind_a_stalled_output_nats_bounds_its_backlog_in_bytes() {
    let rig = Rig::start(include_str!("read.yaml"));
    let log = File::create(rig.scratch.path("log")).unwrap();
    let _reader = Running::start(rig.executable().stdout(Stdio::piped()).stderr(log));
    let (mut nats, large) = (rig.nats(), "x".repeat(1_000_000));
    // It sends far fewer than `prefetch_count`.
    eventually("messages are dropped", || {
        nats.publish("news.large", &large);
        rig.scratch.read("log").contains("messages are dropped")
    });
}
