//! The stored form of a run of records.
//!
//! Unpacked, a batch is every record's key, headers and value, then an index of their sizes, then
//! the index's own size. The index comes last so that a value can be encoded straight into place.

use pipesmith_core::{Result, error};

use crate::record::{Headers, Record};
use crate::wire::{self, Input};

const HAS_KEY: u64 = 1;
const HAS_HEADERS: u64 = 2;
const NEW_TIMESTAMP: u64 = 4;
const SKIPS_SEQUENCE: u64 = 8;
const FLAG_BITS: u32 = 4;

/// A batch is packed once it is this large: enough to compress well, and still in the CPU's cache.
const FULL_BYTES: usize = 256 << 10;
/// LZ4 cannot expand by more than this, so a larger stated size is damage.
const MAX_EXPANSION: usize = 255;

/// A compressed batch with its checksum.
#[derive(Debug)]
pub struct Packed {
    pub bytes: Vec<u8>,
    pub(crate) records: u64,
    /// The place of the first record among all those of its transaction.
    pub(crate) first_ordinal: u64,
}

impl Packed {
    /// Gives back the records, for a cluster that takes them one by one.
    pub fn unpack_into(&self, batch: &mut Batch) -> Result<()> {
        batch.unpack(&self.bytes, 0).ok_or_else(|| error!("records were damaged in memory"))
    }
}

#[derive(Debug, Default)]
pub struct BatchBuilder {
    bodies: Vec<u8>,
    index: Vec<u8>,
    tail: Tail,
}

/// What the next index entry is written relative to.
#[derive(Clone, Copy, Debug, Default)]
struct Tail {
    records: u64,
    timestamp: i64,
    first_ordinal: u64,
    next_ordinal: u64,
}

/// A point that a builder can go back to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    bodies: usize,
    index: usize,
    tail: Tail,
}

impl BatchBuilder {
    pub fn is_empty(&self) -> bool {
        self.tail.records == 0
    }

    pub fn is_full(&self) -> bool {
        self.size() >= FULL_BYTES
    }

    pub(crate) fn size(&self) -> usize {
        self.bodies.len() + self.index.len()
    }

    pub fn push(&mut self, record: &Record) {
        let start = self.begin(record);
        self.end(record, start, self.tail.next_ordinal);
    }

    /// Adds `record`, with whatever `write` appends to its value, and gives the value's size. On an
    /// error the caller rewinds.
    #[inline]
    pub(crate) fn push_with(
        &mut self,
        record: &Record,
        ordinal: u64,
        write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<usize> {
        let start = self.begin(record);
        write(&mut self.bodies)?;
        self.end(record, start, ordinal);
        Ok(self.bodies.len() - start)
    }

    /// Copies the record's bytes, and returns where its value starts.
    #[inline]
    fn begin(&mut self, record: &Record) -> usize {
        self.bodies.extend_from_slice(record.key.unwrap_or_default());
        self.bodies.extend_from_slice(record.headers.0);
        let start = self.bodies.len();
        self.bodies.extend_from_slice(record.value);
        start
    }

    fn end(&mut self, record: &Record, value_start: usize, ordinal: u64) {
        let Self { bodies, index, tail } = self;
        if tail.records == 0 {
            (tail.first_ordinal, tail.next_ordinal) = (ordinal, ordinal);
        }
        let elapsed = record.timestamp.wrapping_sub(tail.timestamp);
        let skipped = ordinal - tail.next_ordinal;
        let flag = |set: bool, flag: u64| if set { flag } else { 0 };
        let flags = flag(record.key.is_some(), HAS_KEY)
            | flag(!record.headers.0.is_empty(), HAS_HEADERS)
            | flag(elapsed != 0, NEW_TIMESTAMP)
            | flag(skipped != 0, SKIPS_SEQUENCE);

        wire::put_unsigned(index, ((bodies.len() - value_start) as u64) << FLAG_BITS | flags);
        if let Some(key) = record.key {
            wire::put_unsigned(index, key.len() as u64);
        }
        if flags & HAS_HEADERS != 0 {
            wire::put_unsigned(index, record.headers.0.len() as u64);
        }
        if flags & NEW_TIMESTAMP != 0 {
            wire::put_signed(index, elapsed);
        }
        if flags & SKIPS_SEQUENCE != 0 {
            wire::put_unsigned(index, skipped);
        }
        tail.records += 1;
        tail.timestamp = record.timestamp;
        tail.next_ordinal = ordinal + 1;
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { bodies: self.bodies.len(), index: self.index.len(), tail: self.tail }
    }

    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.bodies.truncate(mark.bodies);
        self.index.truncate(mark.index);
        self.tail = mark.tail;
    }

    /// Compresses the records so far, and starts again with none.
    pub fn pack(&mut self) -> Packed {
        self.bodies.extend_from_slice(&self.index);
        self.bodies.extend_from_slice(&(self.index.len() as u64).to_le_bytes());
        let mut bytes = lz4_flex::block::compress(&self.bodies);
        bytes.extend_from_slice(&(self.bodies.len() as u64).to_le_bytes());
        bytes.extend_from_slice(&crc32fast::hash(&bytes).to_le_bytes());

        self.bodies.clear();
        self.bodies.shrink_to(4 * FULL_BYTES);
        self.index.clear();
        let Tail { records, first_ordinal, .. } = std::mem::take(&mut self.tail);
        Packed { bytes, records, first_ordinal }
    }
}

/// An unpacked batch.
#[derive(Debug, Default)]
pub struct Batch {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: Option<u32>,
    headers: u32,
    value: u32,
    end: u32,
    timestamp: i64,
    sequence: u64,
}

impl Batch {
    /// Replaces the records with those of `packed`, the first of which has this sequence number.
    /// `None` means that the bytes are damaged, and leaves no records.
    pub fn unpack(&mut self, packed: &[u8], sequence: u64) -> Option<()> {
        self.entries.clear();
        self.decompress(packed)?;
        self.read_index(sequence).or_else(|| {
            self.entries.clear();
            None
        })
    }

    /// Whether the checksum is right.
    pub(crate) fn is_intact(packed: &[u8]) -> bool {
        checked(packed).is_some()
    }

    fn decompress(&mut self, packed: &[u8]) -> Option<()> {
        let (compressed, size) = split_size(checked(packed)?)?;
        if size / MAX_EXPANSION > packed.len() {
            return None;
        }
        self.bytes.resize(size, 0);
        self.bytes.shrink_to(4 * FULL_BYTES);
        (lz4_flex::block::decompress_into(compressed, &mut self.bytes).ok()? == size).then_some(())
    }

    fn read_index(&mut self, mut sequence: u64) -> Option<()> {
        let (rest, index_size) = split_size(&self.bytes)?;
        let (bodies, index) = rest.split_at(rest.len().checked_sub(index_size)?);
        let mut index = Input(index);
        let (mut end, mut timestamp) = (0u32, 0i64);
        let after = |start: u32, size: u64| start.checked_add(size.try_into().ok()?);

        while !index.is_empty() {
            let head = index.unsigned()?;
            let key = (head & HAS_KEY != 0).then_some(end);
            let headers = if key.is_some() { after(end, index.unsigned()?)? } else { end };
            let value = if head & HAS_HEADERS != 0 { after(headers, index.unsigned()?)? } else { headers };
            end = after(value, head >> FLAG_BITS)?;
            if head & NEW_TIMESTAMP != 0 {
                timestamp = timestamp.wrapping_add(index.signed()?);
            }
            if head & SKIPS_SEQUENCE != 0 {
                sequence = sequence.checked_add(index.unsigned()?)?;
            }
            self.entries.push(Entry { key, headers, value, end, timestamp, sequence });
            sequence = sequence.checked_add(1)?;
        }
        (end as usize == bodies.len()).then_some(())
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Record<'_>> {
        let entry = self.entries.get(index)?;
        let part = |start: u32, end: u32| &self.bytes[start as usize..end as usize];
        Some(Record {
            key: entry.key.map(|start| part(start, entry.headers)),
            headers: Headers(part(entry.headers, entry.value)),
            value: part(entry.value, entry.end),
            timestamp: entry.timestamp,
        })
    }

    #[inline]
    pub(crate) fn sequence(&self, index: usize) -> Option<u64> {
        self.entries.get(index).map(|entry| entry.sequence)
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        (0..).map_while(|index| self.get(index))
    }
}

/// The bytes before a checksum that they match.
fn checked(packed: &[u8]) -> Option<&[u8]> {
    let (bytes, checksum) = packed.split_last_chunk()?;
    (crc32fast::hash(bytes) == u32::from_le_bytes(*checksum)).then_some(bytes)
}

fn split_size(bytes: &[u8]) -> Option<(&[u8], usize)> {
    let (rest, size) = bytes.split_last_chunk()?;
    Some((rest, u64::from_le_bytes(*size).try_into().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> (Vec<Record<'static>>, BatchBuilder) {
        let records = vec![
            Record { value: b"plain", timestamp: 7, ..Record::default() },
            Record { key: Some(b""), timestamp: i64::MIN, ..Record::default() },
            Record {
                key: Some(b"k"),
                value: &[0xff; 300],
                timestamp: i64::MAX,
                headers: Headers(b"\x01a\x01b"),
            },
        ];
        let mut builder = BatchBuilder::default();
        for (record, ordinal) in records.iter().zip([4, 5, 900]) {
            builder.push_with(record, ordinal, |_| Ok(())).unwrap();
        }
        (records, builder)
    }

    #[test]
    fn records_and_their_sequence_survive_packing() {
        let (records, mut builder) = sample();
        let packed = builder.pack();
        assert_eq!((packed.records, packed.first_ordinal, builder.is_empty()), (3, 4, true));

        let mut batch = Batch::default();
        batch.unpack(&packed.bytes, 104).unwrap();
        assert_eq!(batch.records().collect::<Vec<_>>(), records);
        assert_eq!([0, 1, 2, 3].map(|index| batch.sequence(index)), [Some(104), Some(105), Some(1000), None]);
        assert_eq!(records[2].headers.get(b"a"), Some(&b"b"[..]));
    }

    #[test]
    fn any_changed_or_missing_byte_is_noticed() {
        let bytes = sample().1.pack().bytes;
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 0x10;
            assert_eq!(Batch::default().unpack(&changed, 0), None);
            assert_eq!(Batch::default().unpack(&bytes[..at], 0), None);
        }
    }

    #[test]
    fn a_wrong_index_under_a_right_checksum_never_reaches_out_of_bounds() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut builder = sample().1;
            let at = random.usize(..builder.index.len());
            builder.index[at] = random.u8(..);
            let mut batch = Batch::default();
            batch.unpack(&builder.pack().bytes, 0);
            assert_eq!(batch.records().count(), batch.len());
        }
    }
}
