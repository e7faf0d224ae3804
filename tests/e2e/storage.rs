//! The embedded store on a bad disk, and across releases.

use std::fs;

use crate::crashes::{counting_dataflow, lines_of};
use crate::support::{Scratch, finish, repository};

const STORE: &str = ".pipesmith/topics.db";

#[test]
fn a_failed_write_keeps_all_that_produce_acknowledged() {
    let scratch = counting_dataflow();
    let produce = ["produce", "numbers", "--verbose", "--batch-size", "16KiB"];
    finish(&mut scratch.built(&produce), lines_of(0..10)).succeeded();

    let log = finish(&mut scratch.capped(&["-f 1024"], &produce), lines_of(10..1_000_000)).failed();
    assert!(log.contains("cannot use the store") && log.contains("size limit"), "{log}");
    let last_commit = log.rsplit_once("up to line ").unwrap().1;
    let acknowledged = 10 + last_commit.split('"').next().unwrap().parse::<usize>().unwrap();

    finish(&mut scratch.built(&produce), lines_of(acknowledged..acknowledged + 10)).succeeded();
    let held = finish(&mut scratch.built(&["consume", "numbers", "-Bd"]), "").succeeded();
    assert!(held == lines_of(0..acknowledged + 10), "{} records of {acknowledged}", held.lines().count());
}

#[test]
fn a_spoilt_store_is_refused_by_name_and_left_untouched() {
    const PAGE: usize = 16 << 10;
    let scratch = counting_dataflow();
    scratch.write("records", format!("MARKED\n{}", lines_of(0..10_000)));
    // With `--linger` it is all one commit, so the file has no free page, whose damage would not matter.
    finish(&mut scratch.built(&["produce", "numbers", "-f", "records", "--linger", "1h"]), "").succeeded();
    let sound = fs::read(scratch.path(STORE)).unwrap();
    let assert_refused = |complaint: &str, spoil: &dyn Fn(&mut Vec<u8>)| {
        let mut file = sound.clone();
        spoil(&mut file);
        scratch.write(STORE, &file);
        for args in [&["--from-beginning", "--drain"], &["produce", "numbers"]] {
            let error = finish(&mut scratch.built(args), "1\n").failed();
            assert!(error.contains("topics.db") && error.contains(complaint), "{error}");
            assert!(fs::read(scratch.path(STORE)).unwrap() == file, "{args:?} wrote before saying: {error}");
        }
    };

    assert_refused("format version 2", &|file| file[63] = 2);
    assert_refused("not a Pipesmith store", &|file| file[71] = 0);
    assert_refused("is damaged", &|file| file.truncate(file.len() - PAGE));
    for start in (0..sound.len()).step_by(PAGE) {
        assert_refused("is damaged", &|file| file[start..start + PAGE].fill(0xA5));
    }
    // No page is malformed by this. Only the batch's own checksum can tell.
    let inside_a_batch = sound.windows(6).position(|bytes| bytes == b"MARKED").unwrap();
    assert_refused("is damaged", &|file| file[inside_a_batch] ^= 1);
}

/// The `join` and `word-count` examples wrote this store. Never write it again: add one for each new format.
#[test]
fn a_store_of_format_1_can_still_be_read() {
    let scratch = Scratch::copy_of(&repository().join("tests/fixtures/store-format-1"));
    let output = |args: &[&str]| finish(scratch.pipesmith(args).args(["--data-dir", "."]), "").succeeded();

    let template = "{{key}} {{value}} {{metadata.source_offset}}";
    assert_eq!(
        output(&["consume", "unpriced", "-Bd", "-F", template]),
        "till-1 {\"route\":7,\"seats\":1} 1\n"
    );
    let query = "SELECT destination, cents, (SELECT sum(value) FROM uses) AS words FROM current_fare WHERE _key = '4'";
    assert_eq!(output(&["state", "sql", query]), "destination  cents  words\nHarbour      275    10\n");
    let row = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let listed: Vec<_> = (output(&["state"]) + &output(&["topics"])).lines().map(row).collect();
    for expected in
        ["examples/word-count/rank-words uses counter 6 1 75000", "examples/join/price-tickets tickets 3 0 1"]
    {
        assert!(listed.iter().any(|line| line == expected), "{listed:#?}");
    }
}
