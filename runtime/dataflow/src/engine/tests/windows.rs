use pipesmith_core::bail;

use super::*;
use crate::state::ServiceState;
use crate::{Window, counts, enter_window, in_windows, window};

/// Counts records, each of which is its own timestamp.
fn count(record: &Record, _: &mut Outputs) -> Result<()> {
    in_windows(text(record).parse().unwrap(), (), |()| {
        enter_window();
        partition(0u8, || Ok(_ = counter("seen").increment(1)))?;
        if text(record).starts_with('+') { bail!("refused") } else { Ok(()) }
    })
}

/// Sends `start:count`.
fn report(outputs: &mut Outputs) -> Result<()> {
    send(outputs, format_args!("{}:{}", window().0, counts("seen")[0].1))
}

const TUMBLING: Window = Window {
    duration: Duration::from_millis(10),
    slide: Duration::from_millis(10),
    offset: Duration::ZERO,
    grace: Duration::ZERO,
    idleness: None,
    flush: Some(report),
};

fn windowed(window: Window) -> [Service; 1] {
    [Service { states: vec![State::counter("seen")], window: Some(window), ..service(count) }]
}

#[test]
fn results_do_not_depend_on_where_restarts_fall() {
    let sliding = Window { slide: Duration::from_millis(5), grace: Duration::from_millis(2), ..TUMBLING };
    let times = ["1", "6", "+90", "11", "4", "12", "4", "7", "40", "9", "52"];
    for run_length in [1, 2, 3, times.len()] {
        let mut rig = Rig::new();
        for times in times.chunks(run_length) {
            rig.start(windowed(sliding)).unwrap();
            rig.produce("in", &times.join(" "));
            rig.at(0);
        }
        assert_eq!(rig.consume("out"), "-5:1 0:3 5:4 10:2 35:1 40:1", "runs of {run_length}");
        assert_eq!(rig.consume("dead"), "+90 4 9");

        let stored = ServiceState::load(&rig.store, &Consumer::new("test/flow", "subject")).unwrap();
        assert_eq!(stored.open_windows().collect::<Vec<_>>(), [45, 50]);
        assert_eq!(stored.tables(None).unwrap()[0].slot_count(), 1);
    }
}

#[test]
fn idleness_moves_the_watermark_by_the_time_that_passed() {
    let mut rig = Rig::new();
    let idleness = Some(Duration::from_millis(20));
    rig.start(windowed(Window { idleness, grace: Duration::from_millis(15), ..TUMBLING })).unwrap();
    rig.produce("in", "3");
    rig.at(1000);
    rig.produce("in", "12");
    rig.at(1019);

    for (now, expected) in [(1038, ""), (1039, "0:1"), (1041, "0:1"), (1042, "0:1 10:1")] {
        rig.at(now);
        assert_eq!(rig.consume("out"), expected, "at {now}");
    }
    rig.produce("in", "19 20");
    rig.at(9000);
    assert_eq!(rig.consume("dead"), "19");
}

#[test]
fn closing_goes_upstream_first_and_is_for_good() {
    let services = || {
        let [upstream] = windowed(TUMBLING);
        let starts: Handler =
            |record, outputs| count(&Record { value: &record.value[..2], ..*record }, outputs);
        let window =
            Some(Window { duration: Duration::from_secs(1), slide: Duration::from_secs(1), ..TUMBLING });
        [
            Service {
                states: vec![State::counter("seen")],
                window,
                ..link("sum", &["out"], starts, &["sums"])
            },
            upstream,
        ]
    };
    let rig = Rig::new();
    let flags = RunFlags { close_windows: true, ..rig.flags() };
    rig.produce("in", "11 25");
    run(dataflow(services()), &flags, &Stop::default()).unwrap();
    rig.produce("in", "26");
    run(dataflow(services()), &flags, &Stop::default()).unwrap();

    assert_eq!([rig.consume("out"), rig.consume("sums"), rig.consume("dead")], ["10:1 20:1", "0:2", "26"]);
}

#[test]
fn a_failed_flush_sends_the_window_to_the_dead_letters() {
    let mut rig = Rig::new();
    rig.start(windowed(Window { flush: Some(|outputs| report(outputs).and(Err(error!("no")))), ..TUMBLING }))
        .unwrap();
    rig.produce("in", "1 2 10");
    rig.at(0);
    assert_eq!(rig.consume("out"), "");
    assert_eq!(rig.consume("dead"), r#"{"start":0,"end":10,"states":{"seen":{"0":2}}}"#);
}

#[test]
fn open_windows_cannot_be_moved() {
    let mut rig = Rig::new();
    rig.start(windowed(TUMBLING)).unwrap();
    rig.produce("in", "1");
    rig.at(0);
    let error = rig.start(windowed(Window { offset: Duration::from_millis(3), ..TUMBLING })).unwrap_err();
    assert!(
        error.to_string().contains("now declares windows of 10 ms that start every 10 ms from 3"),
        "{error}"
    );
}
