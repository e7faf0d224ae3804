//! Any bytes are refused or read within bounds, even under a right checksum, and records survive packing.

#![no_main]

use pipesmith_topics::{Batch, BatchBuilder};

fn sealed(compressed: &[u8], size: usize) -> Vec<u8> {
    let mut bytes = [compressed, &(size as u64).to_le_bytes()].concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn read(packed: &[u8]) {
    let (mut batch, mut again) = (Batch::default(), Batch::default());
    if batch.unpack(packed, u64::MAX / 2).is_none() {
        return assert!(batch.is_empty());
    }
    let mut builder = BatchBuilder::default();
    for record in batch.records() {
        assert!(record.headers.iter().count() <= record.headers.0.len());
        builder.push(&record);
    }
    again.unpack(&builder.pack().bytes, 0).unwrap();
    assert!(again.records().eq(batch.records()));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    read(data);
    let [first, rest @ ..] = data else { return };
    read(&sealed(rest, usize::from(*first)));
    // The first byte stands for the size of the index, which a fuzzer would seldom get right.
    let unpacked = [rest, &u64::from(*first).to_le_bytes()].concat();
    read(&sealed(&lz4_flex::block::compress(&unpacked), unpacked.len()));
});
