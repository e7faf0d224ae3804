//! What holds wherever the topics live.

use std::time::Duration;

use super::rig::Rig;
use crate::support::eventually;

pub fn run(rig: &mut Rig) {
    the_commands_write_read_and_delete(rig);
    rig.run(&format!("topics create @numbers @times --partitions {}", rig.partitions));
    a_first_run_creates_topics_and_starts_at_the_end(rig);
    partitions_are_read_in_time_order(rig);
    a_record_fails_alone(rig);
    kills_lose_nothing(rig);
    a_run_follows_its_sources_until_it_is_stopped(rig);
}

fn the_commands_write_read_and_delete(rig: &Rig) {
    rig.feed("produce @letters --key-separator :", "1:a\n2:b\n");
    rig.feed("produce @letters --compression gzip", "c\nd\n");
    assert_eq!(rig.run("consume @letters -Bdk"), "[1] a\n[2] b\n[null] c\n[null] d\n");
    assert_eq!(rig.run("consume @letters -d"), "");
    assert_eq!(rig.run("consume @letters -d -T 1"), "d\n");
    assert_eq!(rig.run("consume @letters --start 1 --end 2 -F {{offset}}={{value}}"), "1=b\n2=c\n");
    assert_eq!(rig.run("consume @letters -Bd -c reader"), "a\nb\nc\nd\n");
    rig.feed("produce @letters", "e\n");
    assert_eq!(rig.run("consume @letters -Bd -c reader"), "e\n");

    let is_listed =
        || rig.run("topics").lines().any(|line| line.starts_with(&format!("{}letters ", rig.prefix)));
    assert!(is_listed());
    rig.run("topics delete @letters");
    eventually("the topic is gone", || !is_listed());
    assert!(rig.fail("consume @letters -Bd").contains("letters"));
}

fn a_first_run_creates_topics_and_starts_at_the_end(rig: &Rig) {
    rig.feed("produce @sizes", "1\n");
    rig.run("--drain");
    assert_eq!(rig.run("consume @refused -Bd"), "");
    rig.feed("produce @sizes", "2\n");
    // A saved position counts for more than the flag.
    rig.run("--drain --from-beginning");
    assert_eq!(rig.run("consume @padded -Bd"), "xx\n");
}

fn partitions_are_read_in_time_order(rig: &mut Rig) {
    // An open window outlives its run.
    rig.fill_windows(5);
    rig.run("--drain");
    rig.fill_windows(3);
    rig.expect_full_windows();
}

/// The failure takes back the count, as the exact counts of later numbers show.
fn a_record_fails_alone(rig: &Rig) {
    rig.feed(&format!("produce @numbers --key k -p {}", rig.partitions - 1), "-7\n");
    rig.run("--drain");
    assert_eq!(rig.run("consume @refused -Bdk"), "[k] -7\n");
}

/// With `--drain` a copy takes every task at once, so no session has to run out between kills.
fn kills_lose_nothing(rig: &mut Rig) {
    let mut random = fastrand::Rng::with_seed(9);
    for kill in 0..10 {
        rig.produce_numbers(2000);
        let log = format!("kill-{kill}.log");
        let mut killed_on_drop = rig.start(&log, "--drain");
        rig.scratch.await_log(&mut killed_on_drop, &log, "counting");
        // The kill falls while it computes, writes or commits.
        std::thread::sleep(Duration::from_millis(random.u64(..80)));
    }
    rig.run("--drain");
    rig.expect_exact_counts();
}

fn a_run_follows_its_sources_until_it_is_stopped(rig: &mut Rig) {
    let mut copy = rig.start("live.log", "");
    rig.produce_numbers(2000);
    rig.expect_exact_counts();
    assert_eq!(copy.terminate(), Some(0), "{}", rig.scratch.read("live.log"));
}
