use std::fs;
use std::time::Duration;

use tempfile::{TempDir, tempdir};

use super::format::FILE_NAME;
use super::*;
use crate::{Appends, Reader, Record, now_millis};

fn new_store() -> (TempDir, Store) {
    let directory = tempdir().unwrap();
    let store = Store::open(directory.path()).unwrap();
    (directory, store)
}

fn appends_of(records: &[(&str, &[u8])]) -> Appends {
    let mut appends = Appends::default();
    for (topic, value) in records {
        let topic = appends.topic(topic);
        appends.push(topic, &Record { value, ..Record::default() }).unwrap();
        appends.keep();
    }
    appends
}

fn write(store: &Store, records: &[(&str, &[u8])]) {
    store.commit(Transaction { appends: Some(&mut appends_of(records)), ..Transaction::default() }).unwrap();
}

fn read(store: &Store, topic: &str, offset: u64) -> Vec<(u64, String)> {
    let mut reader = Reader::new(topic, offset);
    let mut found = Vec::new();
    while reader.fill(store).unwrap() {
        let value = String::from_utf8_lossy(reader.peek().unwrap().value).into_owned();
        found.push((reader.sequence().unwrap(), value));
        reader.advance();
    }
    found
}

fn position(topic: &str, next: u64) -> Position {
    Position { consumer: Consumer::new("a/b", "service"), topic: topic.into(), next, failed: 0, holds: true }
}

#[test]
fn one_sequence_orders_records_across_topics_and_commits() {
    let (_directory, store) = new_store();
    write(&store, &[("a", b"1"), ("b", b"2"), ("a", b"3")]);
    write(&store, &[("b", b"4")]);

    assert_eq!(read(&store, "a", 0), [(0, "1".into()), (2, "3".into())]);
    assert_eq!(read(&store, "b", 0), [(1, "2".into()), (3, "4".into())]);
    assert_eq!(read(&store, "a", 1), [(2, "3".into())]);
    assert_eq!((store.horizon().unwrap(), store.offsets("b").unwrap()), (4, Some(0..2)));
}

#[test]
fn a_commit_that_fails_part_way_stores_nothing() {
    let (_directory, store) = new_store();
    let mut appends = appends_of(&[("a", b"lost")]);
    let positions = [position("a", 1), position("b", u64::MAX)];
    store
        .commit(Transaction { appends: Some(&mut appends), positions: &positions, changes: &[] })
        .unwrap_err();

    assert_eq!((store.topics().unwrap(), store.positions().unwrap()), (vec![], vec![]));
}

#[test]
fn a_full_disk_is_an_error_and_loses_nothing() {
    let (_directory, store) = new_store();
    write(&store, &[("a", b"kept")]);
    store.connection.execute_batch("PRAGMA max_page_count = 1").unwrap();
    let mut appends = appends_of(&[("a", &noise(1 << 20))]);
    let error =
        store.commit(Transaction { appends: Some(&mut appends), ..Transaction::default() }).unwrap_err();

    assert!(error.to_string().contains("disk is full"), "{error}");
    assert_eq!(read(&store, "a", 0), [(0, "kept".into())]);
}

#[test]
fn writers_that_race_to_create_a_store_lose_nothing() {
    let directory = tempdir().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let store = Store::open(directory.path()).unwrap();
                (0..10).for_each(|_| write(&store, &[("a", b"x")]));
            });
        }
    });
    let sequences = read(&Store::open(directory.path()).unwrap(), "a", 0).into_iter().map(|record| record.0);
    assert!(sequences.eq(0..40));
}

#[test]
fn a_newer_foreign_or_damaged_file_is_refused_and_left_untouched() {
    type Spoil = fn(&mut Vec<u8>);
    let cases: [(Spoil, &str); 4] = [
        (|file| file[63] = 2, "has format version 2"),
        (|file| file[71] = 0, "is not a Pipesmith store"),
        (|file| file[..16].fill(b'x'), "is damaged"),
        (|file| file.truncate(file.len() / 2), "is damaged"),
    ];
    for (spoil, complaint) in cases {
        let (directory, store) = new_store();
        write(&store, &[("a", b"1")]);
        drop(store);
        let path = directory.path().join(FILE_NAME);
        let mut file = fs::read(&path).unwrap();
        spoil(&mut file);
        fs::write(&path, &file).unwrap();

        let error = Store::open(directory.path()).unwrap_err().to_string();
        assert!(error.contains(complaint) && error.contains(FILE_NAME), "{error}");
        assert!(fs::read(&path).unwrap() == file);
    }
}

#[test]
fn a_damaged_batch_is_named() {
    let (_directory, store) = new_store();
    write(&store, &[("orders", b"1")]);
    store.connection.execute_batch("UPDATE batches SET data = zeroblob(20)").unwrap();

    let error = Reader::new("orders", 0).fill(&store).unwrap_err().to_string();
    assert!(error.contains("damaged (the batch at offset 0 of topic orders"), "{error}");
}

fn noise(size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(7).fill(&mut bytes);
    bytes
}

#[test]
fn retention_by_size_waits_for_services_and_shrinks_the_file() {
    let (directory, store) = new_store();
    (0..5).for_each(|_| write(&store, &[("a", &noise(1 << 20))]));
    store.subscribe("a/b", &[position("a", 2)]).unwrap();
    store.set_retention("a", Retention { bytes: Some(3 << 19), age: None }).unwrap();

    store.trim(0).unwrap();
    assert_eq!(store.offsets("a").unwrap(), Some(2..5));
    store.subscribe("a/b", &[]).unwrap();
    store.trim(0).unwrap();
    assert_eq!(store.offsets("a").unwrap(), Some(4..5));
    assert_eq!(read(&store, "a", 0).len(), 1);

    drop(store);
    assert!(fs::metadata(directory.path().join(FILE_NAME)).unwrap().len() < 3 << 19);
}

#[test]
fn retention_by_age_is_off_until_set() {
    const DAY: i64 = 86_400_000;
    let (_directory, store) = new_store();
    write(&store, &[("kept", b"1"), ("aged", b"2")]);
    store.set_retention("aged", Retention { age: Some(Duration::from_hours(48)), bytes: None }).unwrap();

    store.trim(now_millis() + DAY).unwrap();
    assert_eq!(store.offsets("aged").unwrap(), Some(0..1));
    store.trim(now_millis() + 3 * DAY).unwrap();
    assert_eq!((store.offsets("aged").unwrap(), store.offsets("kept").unwrap()), (Some(1..1), Some(0..1)));
}
