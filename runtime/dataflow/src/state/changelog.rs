//! A service's state as a log of keyed records, in which the last record of a key wins.
//!
//! A commit appends what changed. Once most of the log is out of date it is replaced by a snapshot,
//! so the cost per change stays constant however many keys there are. `docs/topics.md` has the format.

use pipesmith_core::Result;
use pipesmith_topics::wire::{self, Input};
use pipesmith_topics::{BatchBuilder, Changes, Consumer, Packed, Record, Store};

use super::{Layout, Schema, ServiceState, Shape, Stored};
use crate::engine::link::Apply;
use crate::window::Progress;

const LAYOUT: u8 = b'L';
const PROGRESS: u8 = b'P';
const WINDOW: u8 = b'W';
const ENTRY: u8 = b'E';

/// A log this short is never worth a snapshot.
const SHORT_LOG: usize = 4096;

/// What the stored log says, to tell what it lacks.
#[derive(Default)]
pub(super) struct Written {
    records: usize,
    progress: Progress,
    /// The open windows, in order.
    windows: Vec<i64>,
    needs_snapshot: bool,
}

impl Written {
    pub fn demand_snapshot(&mut self) {
        self.needs_snapshot = true;
    }
}

impl ServiceState {
    /// Rebuilds a service's state as it was stored.
    pub fn load(store: &Store, consumer: &Consumer) -> Result<Self> {
        Self::replayed(|apply| store.replay(consumer, apply))
    }

    pub fn replayed(replay: impl FnOnce(Apply) -> Result<()>) -> Result<Self> {
        let mut state = Self::default();
        replay(&mut |batch| batch.records().try_for_each(|record| state.apply(&record)))?;
        state.log.progress = state.progress;
        state.log.windows = state.open_windows().collect();
        Ok(state)
    }

    /// `None` means that the record makes no sense.
    fn apply(&mut self, record: &Record) -> Option<()> {
        let (&kind, key) = record.key?.split_first()?;
        let (mut key, mut value) = (Input(key), Input(record.value));
        self.log.records += 1;
        match kind {
            LAYOUT if self.log.records == 1 => {
                self.layout = Layout::decode(&mut value)?;
                self.resting = self.layout.empty_tables();
            }
            WINDOW => _ = self.open_window(key.signed()?),
            ENTRY => {
                let window = decode_time(&mut key)?.filter(|&start| Some(start) != self.progress.flushed);
                let table = key.size()?;
                let schema = self.layout.states.get(table)?;
                let stored = if value.is_empty() { None } else { Some(decode_stored(schema, &mut value)?) };
                self.tables_mut(window)?[table].load(str::from_utf8(key.0).ok()?, stored);
            }
            PROGRESS => {
                self.progress.watermark = decode_time(&mut value)?;
                if let Some(flushed) = decode_time(&mut value)? {
                    self.close_window(flushed);
                    self.open.retain(|&start, _| start > flushed);
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// What the log lacks. The caller must commit it, or stop using this state.
    pub fn take_changes(&mut self, consumer: &Consumer) -> Option<Changes> {
        let tables = self.open.values().chain([&self.resting]).flatten();
        let live = self.open.len() + tables.map(|table| table.slot_count()).sum::<usize>();
        let is_snapshot = self.log.needs_snapshot || self.log.records > 2 * live + SHORT_LOG;

        let mut encoder = Encoder::default();
        if is_snapshot {
            self.log = Written::default();
            encoder.record(LAYOUT, |_| {}, |value| self.layout.encode(value));
        }
        // A window is named before its entries, and they come before the progress that closes it.
        let flushed = self.progress.flushed;
        let newly_flushed = flushed.filter(|_| flushed != self.log.progress.flushed);
        for start in newly_flushed.into_iter().chain(self.open.keys().copied()) {
            if self.log.windows.binary_search(&start).is_err() {
                encoder.record(WINDOW, |key| wire::put_signed(key, start), |value| value.push(1));
            }
        }
        let open = self.open.iter_mut().map(|(&start, tables)| (Some(start), tables));
        for (window, tables) in open.chain([(flushed, &mut self.resting)]) {
            for (index, table) in tables.iter_mut().enumerate() {
                if is_snapshot {
                    table.drain_changes(|_, _| {});
                    table.iter().for_each(|(key, stored)| encoder.entry(window, index, key, Some(stored)));
                } else {
                    table.drain_changes(|key, stored| encoder.entry(window, index, key, stored));
                }
            }
        }
        if self.progress != self.log.progress {
            let times = [self.progress.watermark, flushed];
            encoder.record(
                PROGRESS,
                |_| {},
                |value| times.into_iter().for_each(|time| encode_time(time, value)),
            );
        }
        if encoder.records == 0 {
            return None;
        }

        self.log.records += encoder.records;
        self.log.progress = self.progress;
        self.log.windows = self.open_windows().collect();
        Some(Changes { consumer: consumer.clone(), batches: encoder.finish(), is_snapshot })
    }
}

#[derive(Default)]
struct Encoder {
    builder: BatchBuilder,
    batches: Vec<Packed>,
    records: usize,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl Encoder {
    fn record(
        &mut self,
        kind: u8,
        write_key: impl FnOnce(&mut Vec<u8>),
        write_value: impl FnOnce(&mut Vec<u8>),
    ) {
        self.key.clear();
        self.value.clear();
        self.key.push(kind);
        write_key(&mut self.key);
        write_value(&mut self.value);
        if self.builder.is_full() {
            self.batches.push(self.builder.pack());
        }
        self.builder.push(&Record { key: Some(&self.key), value: &self.value, ..Record::default() });
        self.records += 1;
    }

    fn entry(&mut self, window: Option<i64>, table: usize, key: &str, stored: Option<&Stored>) {
        let write_key = |out: &mut Vec<u8>| {
            encode_time(window, out);
            wire::put_unsigned(out, table as u64);
            out.extend_from_slice(key.as_bytes());
        };
        self.record(ENTRY, write_key, |out| match stored {
            None => {}
            Some(Stored::Count(count)) => wire::put_unsigned(out, (*count).into()),
            Some(Stored::Row { updated_at, cells }) => {
                wire::put_signed(out, *updated_at);
                cells.iter().for_each(|cell| cell.encode(out));
            }
        });
    }

    fn finish(mut self) -> Vec<Packed> {
        self.batches.push(self.builder.pack());
        self.batches
    }
}

fn decode_stored(schema: &Schema, input: &mut Input) -> Option<Stored> {
    Some(match &schema.shape {
        Shape::Counter => Stored::Count(input.unsigned()?.try_into().ok()?),
        Shape::Row(columns) => Stored::Row {
            updated_at: input.signed()?,
            cells: columns.iter().map(|column| column.ty.decode(input)).collect::<Option<_>>()?,
        },
    })
}

fn encode_time(time: Option<i64>, out: &mut Vec<u8>) {
    out.push(time.is_some().into());
    if let Some(time) = time {
        wire::put_signed(out, time);
    }
}

fn decode_time(input: &mut Input) -> Option<Option<i64>> {
    if input.unsigned()? == 0 { Some(None) } else { input.signed().map(Some) }
}
