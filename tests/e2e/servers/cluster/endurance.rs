//! Two copies under a steady load, with Kafka's default timeouts, through every kind of failure.

use std::io::Write;
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::kafka::start_broker;
use super::rig::{Place, Rig};
use crate::support::{Running, eventually, finish};

const KILLS: usize = 10;
const TAKEOVER: Duration = Duration::from_secs(30);

#[test]
#[ignore = "takes minutes, and times a takeover"]
fn counts_stay_exact_under_load_through_kills_a_restart_and_freezes() {
    let mut rig = Rig::new(Place::Kafka(start_broker().0));
    rig.run("topics create numbers --partitions 4");
    let mut copies = [0, 1].map(|number| start_working(&rig, &format!("copy-{number}.log")));
    let stop_feeding = feed_steadily(&rig);

    let mut random = fastrand::Rng::with_seed(9);
    for kill in 0..KILLS {
        await_progress(&rig);
        thread::sleep(Duration::from_millis(random.u64(..1000)));
        copies[kill % 2].0.kill().unwrap();
        copies[kill % 2] = start_working(&rig, &format!("after-kill-{kill}.log"));
    }

    await_progress(&rig);
    rig.broker_mut().restart();

    for (frozen, other) in [(0, 1), (1, 0)] {
        await_progress(&rig);
        let log = |copy: usize| format!("after-kill-{}.log", KILLS - 2 + copy);
        let tasks_of = |copy| {
            let logged = rig.scratch.read(&log(copy));
            logged.matches("taking the task").count() - logged.matches("giving up the task").count()
        };
        let tasks = rig.broker().partitions("tests.numbers.tasks");
        let are_shared = || tasks_of(0) + tasks_of(1) == tasks && tasks_of(0).abs_diff(tasks_of(1)) <= 1;
        eventually("the copies share the tasks", are_shared);
        copies[frozen].signal("STOP").succeeded();
        eventually("the other copy has every task", || tasks_of(other) == tasks);
        await_progress(&rig);
        copies[frozen].signal("CONT").succeeded();
        eventually("the copies share the tasks again", are_shared);
    }

    await_progress(&rig);
    copies[0].0.kill().unwrap();
    let killed = Instant::now();
    rig.numbers = stop_feeding();
    rig.produce_numbers(2000);
    rig.expect_exact_counts();
    let took = killed.elapsed();
    println!("{} numbers, each counted once; the last were read {took:.1?} after the last kill", rig.numbers);
    assert!(took < TAKEOVER);
    assert_eq!(copies[1].terminate(), Some(0));
    rig.expect_exact_counts();
}

fn start_working(rig: &Rig, log: &str) -> Running {
    let mut copy = rig.start(log, "");
    rig.scratch.await_log(&mut copy, log, "taking the task");
    copy
}

/// Writes numbers from 0 until the result is called, which says how many there are.
fn feed_steadily(rig: &Rig) -> impl FnOnce() -> usize + use<> {
    let mut kcat = rig.broker().kcat(&["-P", "-E", "-t", "numbers", "-X", "enable.idempotence=true"]);
    kcat.args(["-X", "sticky.partitioning.linger.ms=0"]).stdin(Stdio::piped()).stderr(Stdio::null());
    let mut kcat = Running::start(&mut kcat);
    let (mut pipe, (stop, stopped)) = (kcat.0.stdin.take().unwrap(), mpsc::channel::<()>());
    let feeder = thread::spawn(move || {
        let mut count = 0;
        while stopped.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
            (count..count + 20).for_each(|number| writeln!(pipe, "{number}").unwrap());
            count += 20;
        }
        count
    });
    move || {
        drop(stop);
        let count = feeder.join().unwrap();
        assert!(kcat.0.wait().unwrap().success());
        count
    }
}

/// Waits until more counts are committed.
fn await_progress(rig: &Rig) {
    let end = || {
        let answer = finish(&mut rig.broker().kcat(&["-Q", "-t", "counted:0:-1"]), "").stdout;
        answer.split_whitespace().last().and_then(|offset| offset.parse::<u64>().ok())
    };
    let mut first = None;
    eventually("more is counted", || end().is_some_and(|end| end > *first.get_or_insert(end) + 100));
}
