//! The Kafka inputs and outputs, checked with `kcat`.

pub mod broker;

use std::collections::BTreeSet;
use std::ops::Range;

use self::broker::Broker;
use super::support::{free_port, start_logged};
use crate::support::{Running, Scratch, eventually, finish, write_certificates};

/// Its stdout and stderr go to the file `log`.
fn start(scratch: &Scratch, log: &str, address: &str, variables: &[(&str, &str)]) -> Running {
    start_logged(scratch, log, scratch.built(&[]).env("KAFKA", address).envs(variables.iter().copied()))
}

/// Waits until a topic holds these records, each once or more, and checks that it holds no others.
#[track_caller]
fn assert_holds(broker: &Broker, topic: &str, format: &str, expected: &[impl ToString]) {
    let expected: BTreeSet<_> = expected.iter().map(ToString::to_string).collect();
    let mut held = BTreeSet::new();
    eventually(&format!("{topic} holds {} different records", expected.len()), || {
        held = broker.consume(topic, format).into_iter().collect();
        held.len() >= expected.len()
    });
    assert_eq!(held, expected);
}

#[test]
fn inputs_and_outputs_agree_with_kcat() {
    let [writer, reader] =
        [include_str!("outputs.yaml"), include_str!("inputs.yaml")].map(Scratch::having_built);
    // The broker takes less than the outputs would send, and keeps records with an old timestamp.
    let broker =
        Broker::start_with("", "num.partitions=3\nmessage.max.bytes=100000\nlog.retention.ms=-1", &[]);
    write_records(&broker, &writer);
    read_records(&broker, &reader);
}

fn write_records(broker: &Broker, scratch: &Scratch) {
    let line =
        |to: &str, key: &str, value: &str| format!(r#"{{"to":"{to}","key":"{key}","value":"{value}"}}"#);
    let keys = ["ann", "bob", "cy", "di", "eve", "fay"];
    let mut lines = Vec::new();
    for key in keys {
        lines.extend([line("kafka", key, "v"), line("kafka_franz", key, "v")]);
    }
    lines.extend([line("manual", "2", "two"), line("manual", "0", "zero"), line("no topic", "", "x")]);
    lines.extend(["a", "b", "c", "d", "e"].map(|value| line("created", "", value)));
    // Too large for the output; then too large for the broker, with neighbours in its partition.
    for (value, times) in [("x", 2_000_000), ("a", 1), ("b", 1), ("c", 1), ("x", 200_000), ("d", 1)] {
        lines.push(format!(r#"{{"to":"sized","value":"{value}","times":{times}}}"#));
    }
    let refused = finish(scratch.built(&[]).env("KAFKA", &broker.address), lines.join("\n")).succeeded();
    assert_eq!(BTreeSet::from_iter(refused.lines()), ["no topic 1", "sized 200000", "sized 2000000"].into());
    assert_holds(broker, "sized", "%k %s", &["NULL a", "NULL b", "NULL c", "NULL d"]);

    // Worked out from the definitions of Sarama's FNV-1a and of Java's murmur2.
    let placed = |partitions: [u8; 6], rest| {
        keys.iter().zip(partitions).map(move |(key, id)| format!("{key}:{id} {rest}"))
    };
    let by_fnv = Vec::from_iter(placed([2, 2, 1, 1, 0, 1], "v 1700000000123 to=kafka,trace=t1,origin=test"));
    assert_holds(broker, "kafka", "%k:%p %s %T %h", &by_fnv);
    assert_holds(
        broker,
        "kafka_franz",
        "%k:%p %s %h",
        &Vec::from_iter(placed([2, 0, 1, 1, 2, 2], "v trace=t1")),
    );
    assert_holds(broker, "manual", "%p %s", &["0 zero", "2 two"]);
    assert_holds(broker, "created", "%s", &["ab", "cd", "e"]);
    eventually("`created` has five partitions", || broker.partitions("created") == 5);
}

fn read_records(broker: &Broker, scratch: &Scratch) {
    const BULK: usize = 12_000;
    let headers = ["-H", "colour=red", "-H", "colour=blue", "-H", "kafka_key=forged"];
    broker.produce("people", &[&["-p", "1", "-K:", "-z", "zstd"], &headers[..]].concat(), "ann:hello\n");
    // A header's name need not be text.
    scratch.write("tombstone", "bob:\n");
    let tombstone = r#"kcat -b "$0" -P -t people -p 1 -K: -Z -H "$(printf '\377')=x" -l tombstone"#;
    finish(&mut scratch.command("sh", &["-c", tombstone, &broker.address]), "").succeeded();
    for (partition, letters) in [("0", "a\nb\nc\nd\n"), ("1", "m\nn\n"), ("2", "z\n")] {
        broker.produce("letters", &["-p", partition, "-z", "gzip"], letters);
    }
    broker.produce("bulk", &["-p", "0", "-X", "batch.size=90000"], &format!("{:1000}\n", "x").repeat(BULK));

    let mut command = scratch.built(&[]);
    command.env("KAFKA", &broker.address);
    let file = |name| std::fs::File::create(scratch.path(name)).unwrap();
    let mut reader = Running::start(command.stdout(file("read")).stderr(file("log")));
    scratch.await_log(&mut reader, "log", "waiting for late");
    broker.produce("late", &[], "at last\n");

    let described = [
        "kafka hello people:1:0 lag=1 key=ann colour=blue tombstone=false time=true",
        "kafka  people:1:1 lag=0 key=bob colour=<nil> tombstone=true time=true",
        "headers red+blue",
        "explicit d",
        "explicit z",
        "batch ab",
        "batch cd",
        "batch mn",
        "late at last",
    ];
    let bulk = (0..BULK).map(|offset| format!("bulk {offset}"));
    let expected: BTreeSet<_> = described.map(str::to_owned).into_iter().chain(bulk).collect();
    let read = || scratch.read("read").lines().map(str::to_owned).collect::<BTreeSet<_>>();
    eventually("every record is read", || read().len() >= expected.len());
    assert_eq!(reader.terminate(), Some(0));
    assert_eq!(Vec::from_iter(read().symmetric_difference(&expected)), [""; 0]);
}

#[test]
fn nothing_is_lost_to_a_rebalance_a_kill_or_a_restart() {
    const INPUTS: [&str; 3] = ["kafka", "kafka_franz", "redpanda"];
    let scratch = Scratch::having_built(include_str!("copy.yaml"));
    let mut broker = Broker::start_with("", "num.partitions=2", &[]);
    let produce = |broker: &Broker, partition: &str, numbers: Range<u32>| {
        broker.produce("numbers", &["-p", partition], &String::from_iter(numbers.map(|n| format!("{n}\n"))));
    };
    let wait_for_copies = |broker: &Broker, any_of: &[u32]| {
        eventually(&format!("each input has copied one of {any_of:?}"), || {
            let copies = broker.consume("copies", "%k %s");
            INPUTS.iter().all(|input| any_of.iter().any(|n| copies.contains(&format!("{input} {n}"))))
        });
    };
    produce(&broker, "0", 0..100);
    produce(&broker, "1", 100..200);

    // The first member stops short of 50 and of 150, so whichever partition the second gets has a gap.
    let first = start(&scratch, "first.log", &broker.address, &[("HOLD", "true")]);
    wait_for_copies(&broker, &[49]);
    wait_for_copies(&broker, &[149]);
    let mut second = start(&scratch, "second.log", &broker.address, &[]);
    wait_for_copies(&broker, &[50, 150]);

    // It is killed with SIGKILL, and leaves the other gap.
    drop(first);
    produce(&broker, "0", 200..300);
    broker.stop();
    scratch.await_log(&mut second, "second.log", "is unavailable, and is tried again");
    broker.resume();
    produce(&broker, "1", 300..400);
    let all = INPUTS.iter().flat_map(|input| (0..400).map(move |n| format!("{input} {n}")));
    assert_holds(&broker, "copies", "%k %s", &Vec::from_iter(all));

    for group in INPUTS {
        let mut rest = broker.kcat(&["-C", "-t", "numbers", "-o", "stored", "-e", "-q"]);
        rest.args(["-X", &format!("group.id={group}"), "-X", "auto.offset.reset=earliest"]);
        rest.args(["-X", "enable.auto.offset.store=false", "-X", "fetch.wait.max.ms=10"]);
        eventually(&format!("{group} has committed everything"), || {
            let unread = finish(&mut rest, "");
            unread.code == Some(0) && unread.stdout.is_empty()
        });
    }
    assert_eq!(second.terminate(), Some(0));
}

/// Without `OPENSSL_NO_VENDOR=1`, which `tests/servers` sets, its first build compiles OpenSSL.
#[test]
fn tls_and_each_login_complete_a_handshake() {
    let scratch = Scratch::having_built(include_str!("secure.yaml"));
    write_certificates(&scratch);
    scratch.write("keystore.pem", scratch.read("key.pem") + &scratch.read("cert.pem"));
    let [mutual, logins] = [(); 2].map(|()| format!("127.0.0.1:{}", free_port()));
    let (folder, modules) = (scratch.path("").display().to_string(), "org.apache.kafka.common.security");
    let properties = format!(
        "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,MUTUAL:SSL,LOGINS:SASL_SSL
        ssl.keystore.type=PEM
        ssl.keystore.location={folder}keystore.pem
        ssl.truststore.type=PEM
        ssl.truststore.location={folder}ca.pem
        listener.name.mutual.ssl.client.auth=required
        sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
        listener.name.logins.plain.sasl.jaas.config={modules}.plain.PlainLoginModule required user_ann=\"right\";
        listener.name.logins.scram-sha-256.sasl.jaas.config={modules}.scram.ScramLoginModule required;
        listener.name.logins.scram-sha-512.sasl.jaas.config={modules}.scram.ScramLoginModule required;"
    );
    let users = ["256", "512"].map(|bits| format!("--add-scram=SCRAM-SHA-{bits}=[name=ann,password=right]"));
    let listeners = format!(",MUTUAL://{mutual},LOGINS://{logins}");
    let broker = Broker::start_with(&listeners, &properties, &[&users[0], &users[1]]);
    broker.produce("secrets", &[], "hush\n");

    let mechanisms = ["none", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"];
    let _copiers = mechanisms.map(|mechanism| {
        let address = if mechanism == "none" { &mutual } else { &logins };
        start(&scratch, "log", address, &[("MECHANISM", mechanism), ("PASSWORD", "right")])
    });
    assert_holds(&broker, "copies", "%k %s", &mechanisms.map(|mechanism| format!("{mechanism} hush")));

    let wrong = [("MECHANISM", "SCRAM-SHA-512"), ("PASSWORD", "mistaken")];
    let mut refused = start(&scratch, "refused.log", &logins, &wrong);
    let strangers = Scratch::with(&[]);
    write_certificates(&strangers);
    let authority = strangers.path("ca.pem").display().to_string();
    let mut wary = start(&scratch, "wary.log", &logins, &[wrong[0], wrong[1], ("AUTHORITY", &authority)]);
    scratch.await_log(&mut refused, "refused.log", "SASL authentication error");
    scratch.await_log(&mut wary, "wary.log", "certificate verify failed");
    assert!(!scratch.read("refused.log").contains("mistaken"));
}
