//! From Kafka to a database: the example, and numbered messages through crashes on both sides.

use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Command;

use super::server::{PASSWORD, Server};
use crate::servers::kafka::broker::Broker;
use crate::servers::support::start_logged;
use crate::support::{Scratch, eventually, repository};

#[test]
fn nothing_is_lost_between_kafka_and_a_database() {
    let example = Scratch::copy_of(&repository().join("examples/kafka-to-sql"));
    let scratch = Scratch::having_built(include_str!("load.yaml"));
    example.build("pipeline.yaml");

    let (broker, mut mariadb) = (Broker::start(), Server::mariadb());
    the_example_inserts_and_routes(&example, &broker, &mut mariadb);
    for (round, mut server) in (0..).zip([mariadb, Server::postgres()]) {
        let mut command = scratch.built(&[]);
        command.env("KAFKA", &broker.address).env("DRIVER", server.driver).env("DSN", server.dsn(""));
        numbers_all_arrive(&scratch, &mut command, &broker, &mut server, round * 6000);
    }
}

fn the_example_inserts_and_routes(scratch: &Scratch, broker: &Broker, mariadb: &mut Server) {
    mariadb.query("CREATE TABLE footable (foo TEXT, bar BIGINT, baz TEXT)");
    let nested = r#"{"document":{"foo":"it's","bar":9007199254740993}}"#;
    broker.produce(
        "documents",
        &["-Hdoc_type=nested", "-Htarget_topic=stored", "-Hfoo=1", "-Hprivate=2"],
        nested,
    );
    broker.produce("documents", &["-Hdoc_type=flat", "-Htarget_topic=passed", "-Hbar=3"], "not JSON");

    // It starts while the database is down, and passes nothing on until the row is in.
    mariadb.crash();
    let mut command = scratch.built(&[]);
    command.env("KAFKA", &broker.address).env("MYSQL", format!("127.0.0.1:{}", mariadb.port));
    let mut running = start_logged(scratch, "log", &mut command);
    eventually("it reads, and waits", || {
        ["reading documents:0", "is unavailable"].iter().all(|text| scratch.read("log").contains(text))
    });
    assert_eq!(broker.consume("stored", "%s"), [""; 0]);
    mariadb.resume();

    assert_eq!(broker.consume_at_least(1, "stored", "%h %s"), [format!("foo=1 {nested}")]);
    assert_eq!(broker.consume_at_least(1, "passed", "%h %s"), ["bar=3 not JSON"]);
    assert_eq!(mariadb.query("SELECT * FROM footable"), "it's|9007199254740993|documents");
    assert_eq!(running.terminate(), Some(0));
    assert!(!scratch.read("log").contains(PASSWORD));
}

/// The topic holds the numbers below `first` already.
fn numbers_all_arrive(
    scratch: &Scratch,
    command: &mut Command,
    broker: &Broker,
    server: &mut Server,
    first: u32,
) {
    let produce = |numbers: Range<u32>| {
        broker.produce(
            "numbers",
            &[],
            &String::from_iter(numbers.map(|number| format!("{}\n", first + number))),
        );
    };
    let held = |server: &Server| -> BTreeSet<u32> {
        server.peek("SELECT n FROM numbers").lines().map(|line| line.parse().unwrap()).collect()
    };
    let outages = || {
        scratch
            .read("log")
            .lines()
            .filter(|line| line.contains("SQL at") && line.contains("unavailable"))
            .count()
    };

    // Killed in the midst of writing.
    produce(0..2000);
    let running = start_logged(scratch, "log", command);
    eventually("a number has arrived", || !held(server).is_empty());
    drop(running);

    // Killed with messages in hand, while the server is down.
    let running = start_logged(scratch, "log", command);
    eventually("the first numbers have arrived", || held(server).len() as u32 == first + 2000);
    server.crash();
    let before = outages();
    produce(2000..4000);
    eventually("it has tried several times", || outages() > before + 3);
    drop(running);

    // Started while the server is down, which then crashes in the midst of writing.
    let mut running = start_logged(scratch, "log", command);
    server.resume();
    produce(4000..6000);
    server.crash();
    server.resume();
    eventually("all the numbers have arrived", || held(server).len() as u32 >= first + 6000);
    assert_eq!(held(server), (0..first + 6000).collect());
    assert_eq!(running.terminate(), Some(0));
    assert!(!scratch.read("log").contains(PASSWORD));
}
