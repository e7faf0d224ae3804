use super::*;

#[test]
fn a_start_offset_counts_only_until_one_is_saved() {
    for (start, expected) in [
        (Start::End(0), "e f"),
        (Start::End(1), "d e f"),
        (Start::Beginning(2), "c d e f"),
        (Start::Offset(1), "b c d e f"),
        (Start::Offset(5), "f"),
    ] {
        let services = || [Service { sources: vec![Source::topic("in", start, copy)], ..service(copy) }];
        let mut rig = Rig::new();
        rig.produce("in", "a b c d");
        rig.start(services()).unwrap();
        rig.produce("in", "e");
        rig.start(services()).unwrap();
        rig.produce("in", "f");
        rig.at(0);
        assert_eq!(rig.consume("out"), expected, "{start:?}");
    }
}

#[test]
fn a_merge_restores_the_order_in_which_a_split_wrote() {
    fn split(record: &Record, outputs: &mut Outputs) -> Result<()> {
        let sink = usize::from(record.value[0].is_ascii_digit());
        outputs.send(sink, None, |buffer| Ok(buffer.write_all(record.value)?))
    }
    let rig = Rig::new();
    rig.produce("in", "1 a b 2 c 3");
    let merge = link("merge", &["letters", "digits"], copy, &["out"]);
    let services = [merge, link("split", &["in"], split, &["letters", "digits"])];
    run(dataflow(services), &rig.flags(), &Stop::default()).unwrap();
    assert_eq!(rig.consume("out"), "1 a b 2 c 3");
}

#[test]
fn a_schedule_ticks_on_the_clock_and_does_not_catch_up() {
    const MINUTE: i64 = 60_000;
    let tick: Handler = |record, outputs| send(outputs, record.timestamp / MINUTE);
    let sources = vec![Source::schedule("quarterly", "*/15 * * * *", tick).unwrap()];
    let mut rig = Rig::new();
    rig.start([Service { sources, ..service(tick) }]).unwrap();

    for (now, expected) in [
        (MINUTE, ""),
        (15 * MINUTE - 1, ""),
        (15 * MINUTE, "15"),
        (15 * MINUTE + 1, "15"),
        (70 * MINUTE, "15 30"),
        (75 * MINUTE + 500, "15 30 75"),
    ] {
        rig.at(now);
        assert_eq!(rig.consume("out"), expected, "at {now}");
    }
}

#[test]
fn a_second_run_is_refused() {
    let rig = Rig::new();
    let _first = lock_dataflow(rig.directory.path(), "test/flow").unwrap();
    let error = run(dataflow([service(copy)]), &rig.flags(), &Stop::default()).unwrap_err();
    assert!(error.to_string().contains("test/flow is already running"), "{error}");
}
