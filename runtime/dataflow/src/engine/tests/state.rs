use std::collections::BTreeMap;

use super::*;
use crate::state::ServiceState;
use crate::{Borrowed, Row, row, sql, step};

crate::row! { struct Visits { "count" => count: u32 } }
crate::row! { struct Wider { "badge" => badge: String, "count" => count: u32 } }
crate::row! { struct Retyped { "count" => count: i64 } }

/// `name` visits, and `-name` is forgotten.
fn visit(record: &Record, outputs: &mut Outputs) -> Result<()> {
    partition(text(record).trim_start_matches('-').to_owned(), || {
        let mut visits = row::<Visits>("visits");
        visits.count += 1;
        step("visit", || if text(record).starts_with('-') { visits.delete() } else { visits.update() })?;
        send(outputs, visits.count)
    })
}

fn with_rows<R: Row>(handler: Handler, ttl: Option<Duration>) -> [Service; 1] {
    [Service { states: vec![State::row::<R>("visits", ttl)], ..service(handler) }]
}

fn stored(rig: &Rig) -> ServiceState {
    ServiceState::load(&rig.store, &Consumer::new("test/flow", "subject")).unwrap()
}

fn stored_keys(rig: &Rig) -> Vec<String> {
    stored(rig).tables(None).unwrap()[0].sorted().iter().map(|entry| entry.0.to_owned()).collect()
}

#[test]
fn a_failed_record_leaves_only_a_dead_letter() {
    fn count(record: &Record, outputs: &mut Outputs) -> Result<()> {
        partition(true, || {
            send(outputs, counter("total").increment(1))?;
            step("judge", || match text(record) {
                "error" => Err("refused"),
                "panic" => panic!("gave up"),
                _ => Ok(()),
            })
        })?;
        if text(record) == "keyless" {
            counter("total").set(99);
        }
        Ok(())
    }
    let mut rig = Rig::new();
    rig.start([Service { states: vec![State::counter("total")], ..service(count) }]).unwrap();
    rig.produce("in", "error fine panic keyless fine");
    rig.at(0);

    assert_eq!((rig.consume("out"), rig.consume("dead")), ("1 2".into(), "error panic keyless".into()));
    let keyless =
        "subject panicked: the state total has no current key outside a partition: read it with sql()";
    assert_eq!(rig.errors(), ["judge: refused", "judge panicked: gave up", keyless]);
    assert_eq!(rig.store.positions().unwrap()[0].failed, 3);
}

#[test]
fn state_survives_restarts_and_its_log_stays_short() {
    let mut random = fastrand::Rng::with_seed(11);
    let (mut rig, mut model, mut expected) = (Rig::new(), BTreeMap::new(), Vec::new());
    for round in 0..40 {
        if round % 3 == 0 {
            rig.start(with_rows::<Visits>(visit, None)).unwrap();
        }
        let mut words = String::new();
        for _ in 0..400 {
            let (key, forget) = (random.u32(..300).to_string(), random.u8(..5) == 0);
            words += &format!(" {}{key}", if forget { "-" } else { "" });
            expected.push(model.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1).to_string());
            if forget {
                model.remove(&key);
            }
        }
        rig.produce("in", &words);
        rig.at(0);
    }
    assert!(rig.consume("out") == expected.join(" "));
    assert!(stored_keys(&rig).iter().eq(model.keys()));
    assert!(log_sizes(&rig).iter().sum::<usize>() < 5500);
}

fn log_sizes(rig: &Rig) -> Vec<usize> {
    let mut sizes = Vec::new();
    rig.store
        .replay(&Consumer::new("test/flow", "subject"), |batch| {
            sizes.push(batch.len());
            Some(())
        })
        .unwrap();
    sizes
}

#[test]
fn a_commit_writes_only_what_changed() {
    let mut rig = Rig::new();
    rig.start(with_rows::<Visits>(visit, None)).unwrap();
    rig.produce("in", &(0..2000).map(|key| format!("{key} ")).collect::<String>());
    rig.at(0);
    let before: usize = log_sizes(&rig).iter().sum();

    rig.produce("in", "7 7 8");
    rig.at(0);
    assert_eq!(log_sizes(&rig).iter().sum::<usize>(), before + 2);
}

#[test]
fn a_row_expires_unless_it_is_updated() {
    let services = || with_rows::<Visits>(visit, Some(Duration::from_millis(10_900)));
    let mut rig = Rig::new();
    rig.start(services()).unwrap();
    rig.produce("in", "a b");
    rig.at(1_000);
    rig.produce("in", "b");
    rig.at(6_000);

    rig.at(11_000);
    assert_eq!(stored_keys(&rig), ["a", "b"]);
    rig.at(12_000);
    assert_eq!(stored_keys(&rig), ["b"]);

    rig.start(services()).unwrap();
    rig.produce("in", "b");
    rig.at(17_000);
    assert_eq!(rig.consume("out"), "1 1 2 1");
}

#[test]
fn a_changed_declaration_stops_the_run_unless_it_only_adds() {
    let mut rig = Rig::new();
    rig.start(with_rows::<Visits>(visit, None)).unwrap();
    rig.produce("in", "a a");
    rig.at(0);

    let complaint = |rig: &mut Rig, services| rig.start(services).unwrap_err().to_string();
    let as_counter = [Service { states: vec![State::counter("visits")], ..service(copy) }];
    assert!(
        complaint(&mut rig, with_rows::<Retyped>(copy, None)).contains("stored as u32, and declared as i64")
    );
    assert!(complaint(&mut rig, as_counter).contains("stored as a row, and declared as a counter"));
    assert!(
        complaint(&mut rig, [service(copy)]).contains("the state visits is stored, and no longer declared")
    );

    let show: Handler = |record, outputs| {
        partition(text(record).to_owned(), || send(outputs, format_args!("{:?}", row::<Wider>("visits"))))
    };
    rig.start(with_rows::<Wider>(show, None)).unwrap();
    rig.produce("in", "a");
    rig.at(0);
    assert_eq!(rig.consume("out"), r#"1 2 Wider { badge: "", count: 2 }"#);
    assert!(
        complaint(&mut rig, with_rows::<Visits>(visit, None))
            .contains("the column badge of the state visits")
    );
}

#[test]
fn a_borrower_sees_what_was_written_before_its_record() {
    fn total(_: &Record, outputs: &mut Outputs) -> Result<()> {
        let frame = step("total", || sql("SELECT sum(count) FROM visits"))?;
        send(outputs, frame.cells()[0][0].as_ref().unwrap())
    }
    let rig = Rig::new();
    for (topic, words) in [("asks", "?"), ("in", "a b"), ("asks", "?"), ("in", "a"), ("asks", "?")] {
        rig.produce(topic, words);
    }
    let borrowed = vec![Borrowed { service: "subject", state: "visits" }];
    let [owner] = with_rows::<Visits>(visit, None);
    let services = [Service { borrowed, ..link("reader", &["asks"], total, &["totals"]) }, owner];
    run(dataflow(services), &rig.flags(), &Stop::default()).unwrap();
    assert_eq!(rig.consume("totals"), "0 2 3");
}

fn state_command(rig: &Rig, args: &[&str]) -> String {
    let args = args.iter().copied().chain(["--data-dir", rig.directory.path().to_str().unwrap()]);
    let mut out = Vec::new();
    let mut parser = pipesmith_topics::commands::lexopt::Parser::from_args(args);
    (crate::state_command::COMMAND.run)(&mut parser, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn the_state_command_tells_states_of_one_name_apart() {
    let rig = Rig::new();
    for (flow, name, state) in
        [("a/a", "x", "alone"), ("a/a", "y", "n"), ("a/a", "z", "n"), ("b/b", "z", "n")]
    {
        let services = [Service { name, states: vec![State::counter(state)], ..service(copy) }];
        run(Dataflow { name: flow.into(), ..dataflow(services) }, &rig.flags(), &Stop::default()).unwrap();
    }
    assert_eq!(state_command(&rig, &["sql", "SHOW TABLES"]), "name\nalone\ny.n\na/a/z.n\nb/b/z.n\n");
}

#[test]
fn the_state_command_lists_queries_and_deletes() {
    let mut rig = Rig::new();
    rig.start(with_rows::<Visits>(visit, None)).unwrap();
    rig.produce("in", "b \"a b");
    rig.at(5);

    let state = |args: &[&str]| state_command(&rig, args);
    assert!(state(&[]).ends_with("\ntest/flow/subject  visits  row   2     -             -\n"));
    assert_eq!(
        state(&["sql", "SELECT * FROM visits ORDER BY 1"]),
        "_key  count  _updated_at\n\"a    1      5\nb     2      5\n"
    );
    assert_eq!(
        state(&["sql", "SELECT min(_key) k, avg(count) n FROM visits", "-O", "json"]),
        "{\"k\":\"\\\"a\",\"n\":1.5}\n"
    );
    state(&["delete", "subject"]);
    assert_eq!(state(&["list"]).lines().count(), 1);
}
