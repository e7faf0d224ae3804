//! The outputs and the cache.

use std::collections::BTreeSet;
use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};

use super::rig::{NKEY_SEED, PASSWORD, Rig, assert_becomes};
use crate::support::{Running, eventually, finish};

const CONFIG: &str = include_str!("write.yaml");

fn to(output: &str, place: &str, value: &str) -> Value {
    json!({"to": output, "place": place, "value": value})
}

fn with(mut message: Value, field: &str, value: impl Into<Value>) -> Value {
    message[field] = value.into();
    message
}

fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

/// Gives the lines for the messages that no output took, sorted.
#[track_caller]
fn write(executable: &mut Command, messages: &[Value]) -> Vec<String> {
    let mut refused =
        Vec::from_iter(finish(executable, lines(messages)).succeeded().lines().map(str::to_owned));
    refused.sort();
    refused
}

#[test]
fn nats_gets_headers_and_only_what_it_can_take() {
    let rig = Rig::start(CONFIG);
    let mut subscriber = rig.nats();
    subscriber.subscribe("news.>");
    let messages = [
        with(to("nats", "news.split", "a"), "trace", "x\r\nforged: y"),
        to("nats", "news.two words", "b"),
        with(to("nats", "news.large", "c"), "times", 2_000_000),
        to("nats", "news.local", "hello"),
        with(to("nats_jetstream", "copies.large", "d"), "times", 2000),
        to("nats_jetstream", "streamless", "e"),
        to("nats_jetstream", "copies.small", "kept"),
    ];
    let refused = [
        "nats news.large cccccccccc",
        "nats news.split a",
        "nats news.two words b",
        "nats_jetstream copies.large dddddddddd",
        "nats_jetstream streamless e",
    ];
    assert_eq!(write(rig.executable().env("WORD", "unused").env("SEED", NKEY_SEED), &messages), refused);

    let (published, stored) = (subscriber.receive(), rig.nats().stored("copies"));
    assert_eq!((&*published.subject, &*published.payload), ("news.local", "hello"));
    assert_eq!(
        BTreeSet::from_iter(published.head.lines()),
        ["", "NATS/1.0", "origin: test", "trace: t1"].into()
    );
    assert_eq!(
        Vec::from_iter(stored.iter().map(|one| (&*one.subject, &*one.payload))),
        [("copies.small", "kept")]
    );
    assert!(stored[0].head.contains("trace: t1"));
}

#[test]
fn redis_gets_commands_in_order_and_a_wrong_type_fails_alone() {
    let rig = Rig::start(CONFIG);
    let _watcher = rig.watch_redis("news");
    rig.redis(&["SET", "text", "x"]);
    let numbers = Vec::from_iter((0..200).map(|number| number.to_string()));
    let mut messages = Vec::from_iter(numbers.iter().map(|number| to("redis_list", "list", number)));
    messages.insert(100, to("redis_list", "text", "misplaced"));
    messages.extend([to("redis_streams", "stream", "an entry"), to("redis_pubsub", "news", "hello")]);
    assert_eq!(write(&mut rig.executable(), &messages), ["redis_list text misplaced"]);

    assert_eq!(Vec::from_iter(rig.redis(&["LRANGE", "list", "0", "-1"]).lines()), numbers);
    let entry = rig.redis(&["XRANGE", "stream", "-", "+"]);
    assert_eq!(
        Vec::from_iter(entry.lines().skip(1)),
        ["to", "redis_streams", "trace", "t1", "body", "an entry"]
    );
    eventually("the channel's message arrives", || {
        rig.scratch.read("channel").contains("message\nnews\nhello\n")
    });
}

#[test]
fn the_redis_cache_shares_entries_with_other_clients() {
    let rig = Rig::start(CONFIG);
    rig.redis(&["MSET", "cached:theirs", "found", "cached:old", "x"]);
    let operations = [
        to("set", "brief", "one"),
        to("add", "lasting", "two"),
        to("add", "theirs", "late"),
        to("get", "theirs", "?"),
        to("get", "missing", "?"),
        to("delete", "old", "-"),
    ];
    let outcomes = [
        "add lasting two",
        "add theirs failed",
        "delete old -",
        "get missing failed",
        "get theirs found",
        "set brief one",
    ];
    assert_eq!(write(&mut rig.executable(), &operations), outcomes);
    assert_eq!(rig.redis(&["MGET", "cached:brief", "cached:old", "cached:lasting"]), "one\n\ntwo\n");
    let hours = |key| rig.redis(&["TTL", key]).trim().parse::<u32>().unwrap().div_ceil(3600);
    assert_eq!([hours("cached:brief"), hours("cached:lasting")], [1, 1000]);
}

#[test]
fn mqtt_gets_every_message_at_each_quality() {
    let rig = Rig::start(CONFIG);
    let _watcher = rig.watch_mqtt();
    let mut expected = BTreeSet::new();
    // The first leaves the watcher connected, as it must be to get messages of quality 0.
    for qos in ["1", "2", "0"] {
        let (topic, numbers) = (format!("copies/{qos}"), 0..1100);
        let mut messages =
            Vec::from_iter(numbers.clone().map(|number| to("mqtt", &topic, &number.to_string())));
        messages.extend([to("mqtt", "copies/#", "wild"), to("mqtt", "copies/kept", qos)]);
        assert_eq!(write(rig.executable().env("QOS", qos), &messages), ["mqtt copies/# wild"]);
        expected
            .extend(numbers.map(|number| format!("{topic} {number}")).chain([format!("copies/kept {qos}")]));
        assert_becomes(&expected, || rig.watched());
    }
    let mut latecomer = rig.mosquitto("mosquitto_sub", &["-t", "copies/#", "-v", "-C", "1", "-W", "180"]);
    assert_eq!(finish(&mut latecomer, "").succeeded(), "copies/kept 0\n");
}

#[test]
fn an_outage_or_a_refused_login_is_waited_out_and_shows_no_password() {
    let mut rig = Rig::start(CONFIG);
    let messages =
        [to("nats_jetstream", "copies.a", "1"), to("redis_list", "list", "2"), to("mqtt", "copies/a", "3")];
    rig.scratch.write("outputs", lines(&messages));
    rig.scratch.write("cache", lines(&[to("set", "key", "4")]));
    let start = |rig: &Rig, stdin: &str, password: &str| -> Running {
        let mut command = rig.executable();
        command.env("WORD", password).stdin(File::open(rig.scratch.path(stdin)).unwrap());
        rig.scratch.start_writing_to(&mut command, &format!("{stdin} {password}"))
    };

    let refused = start(&rig, "outputs", "mistaken");
    rig.wait_for_outages("outputs mistaken", ["authorization violation", "WRONGPASS", "login was refused"]);
    drop(refused);
    assert!(!rig.scratch.read("outputs mistaken").contains("mistaken"));

    rig.stop();
    let waiting = ["outputs", "cache"].map(|stdin| start(&rig, stdin, PASSWORD));
    rig.wait_for_outages("outputs swordfish", ["Connection refused"; 3]);
    eventually("the cache waits", || rig.scratch.read("cache swordfish").contains("is unavailable"));
    rig.resume();
    assert_eq!(waiting.map(|mut writer| writer.0.wait().unwrap().code()), [Some(0); 2]);
    assert!(
        !(rig.scratch.read("outputs swordfish") + &rig.scratch.read("cache swordfish")).contains(PASSWORD)
    );

    assert_eq!(rig.nats().stored("copies")[0].payload, "1");
    assert_eq!([rig.redis(&["LPOP", "list"]), rig.redis(&["GET", "cached:key"])], ["2\n", "4\n"]);
    let _watcher = rig.watch_mqtt();
    assert_becomes(["copies/a 3"], || rig.watched());
}
