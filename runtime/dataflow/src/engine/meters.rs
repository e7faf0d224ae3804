//! What a service tells of itself. It counts in plain numbers, which reach its meters with each commit.

use std::sync::{Arc, Mutex, OnceLock};

use pipesmith_core::{Error, Site};
use pipesmith_host::lock;
use pipesmith_metrics::tally::{Local, Steps};
use pipesmith_metrics::{Detail, Excerpt, Measure, Meter, Role, Rows, Share};
use pipesmith_topics::{Appends, TopicId};

use crate::describe::Service;
use crate::route::Spread;
use crate::state::{Schema, ServiceState, Stored, Table};
use crate::window;

/// How many of a state's keys can be looked at.
const SHOWN_KEYS: usize = 100;

static STEPS: OnceLock<Steps> = OnceLock::new();

/// Names the steps that the compiler gave tallies.
pub fn count_steps(steps: &[(Site, Local)]) {
    STEPS.get_or_init(|| Steps::new(steps));
}

pub(super) fn flush_steps() {
    STEPS.get().inspect(|steps| steps.flush(usize::MAX, None));
}

/// One topic that a service reads.
pub(super) struct SourceMeter {
    meter: &'static Meter,
    pub read: usize,
    pub lag: Share,
}

impl SourceMeter {
    pub fn new(service: &'static str, topic: &str) -> Self {
        let meter = Meter::of(Role::Source(service), &format!("services.{service}.sources"), topic);
        Self { meter, read: 0, lag: Share::new(meter, Measure::Lag) }
    }

    pub fn flush(&mut self) {
        self.meter.add(Measure::Received, std::mem::take(&mut self.read));
    }
}

/// One topic that a service writes.
struct SinkMeter {
    topic: TopicId,
    meter: &'static Meter,
    sent: usize,
}

pub(super) struct ServiceMeters {
    own: &'static Meter,
    /// False in the second half of a service that spreads by key, whose records the first has counted.
    counts_arrivals: bool,
    pub received: usize,
    sinks: Vec<SinkMeter>,
    dead_letter: Option<TopicId>,
    open_windows: Share,
    states: Vec<(Share, Arc<Mutex<Rows>>)>,
}

impl ServiceMeters {
    pub fn new(service: &Service, appends: &mut Appends) -> Self {
        let (name, path) = (service.name, format!("services.{}", service.name));
        let own = Meter::of(Role::Service(name), &path, name);
        let sink = |topic| SinkMeter {
            topic: appends.topic(topic),
            meter: Meter::of(Role::Sink(name), &format!("{path}.sinks"), topic),
            sent: 0,
        };
        let sinks = service.written_topics().map(sink).collect();
        let states = service.states.iter().map(|state| {
            let meter = Meter::of(
                Role::State(name),
                &format!("{path}.states.{}", state.schema.name),
                &state.schema.name,
            );
            (Share::new(meter, Measure::Keys), meter.share_of_rows())
        });
        Self {
            own,
            counts_arrivals: !matches!(service.spread, Spread::Routed(_)),
            received: 0,
            sinks,
            dead_letter: service.dead_letter.as_deref().map(|topic| appends.topic(topic)),
            open_windows: Share::new(own, Measure::OpenWindows),
            states: states.collect(),
        }
    }

    /// Counts what `appends` is about to keep.
    #[inline]
    pub fn keeping(&mut self, appends: &Appends) {
        for written in appends.unkept() {
            if let Some(sink) = self.sinks.iter_mut().find(|sink| sink.topic == written) {
                sink.sent += 1;
            }
        }
    }

    #[cold]
    pub fn failed(&self, cause: &Error) {
        self.own.add(Measure::Failed, 1);
        self.own.add(Measure::Late, usize::from(window::is_late(cause)));
        self.own.note(cause);
        STEPS.get().inspect(|steps| steps.blame(cause));
    }

    #[cold]
    pub fn keeping_dead_letter(&mut self, appends: &Appends) {
        self.own.add(
            Measure::DeadLetters,
            appends.unkept().filter(|topic| Some(*topic) == self.dead_letter).count(),
        );
        self.keeping(appends);
    }

    pub fn flush(&mut self) {
        let received = std::mem::take(&mut self.received);
        self.own.add(Measure::Received, if self.counts_arrivals { received } else { 0 });
        self.sinks.iter_mut().for_each(|sink| sink.meter.add(Measure::Sent, std::mem::take(&mut sink.sent)));
    }

    pub fn survey(&mut self, state: &ServiceState) {
        self.open_windows.set(state.open_windows().len() as u64);
        if let Some(watermark) = state.progress.watermark {
            self.own.set(Measure::Watermark, watermark);
        }
        for (index, ((keys, rows), schema)) in self.states.iter_mut().zip(&state.layout.states).enumerate() {
            let windows = [None].into_iter().chain(state.open_windows().map(Some));
            let tables: Vec<_> =
                windows.filter_map(|start| Some((start, state.tables(start)?.get(index)?))).collect();
            keys.set(tables.iter().map(|(_, table)| table.slot_count() as u64).sum());
            if Detail::Records.is_wanted() {
                *lock(rows) = newest_rows(schema, &tables, state.layout.grid.is_some());
            }
        }
    }
}

/// The keys that were added last, to the latest windows, which takes no scan of a large state.
fn newest_rows(schema: &Schema, tables: &[(Option<i64>, &Table)], is_windowed: bool) -> Rows {
    let mut columns: Vec<_> = is_windowed.then_some("window").into_iter().chain(["key"]).collect();
    match schema.columns() {
        [] => columns.push("count"),
        own => columns.extend(own.iter().map(|column| &*column.name)),
    }
    let entries = tables.iter().rev().flat_map(|&(start, table)| {
        (0..table.slot_count()).rev().filter_map(move |slot| Some((start, table.at(slot)?)))
    });
    let mut entries: Vec<_> = entries.take(SHOWN_KEYS).collect();
    entries.sort_unstable_by_key(|&(start, (key, _))| (std::cmp::Reverse(start), key));
    let cells = entries.into_iter().map(|(start, (key, stored))| {
        let window = is_windowed.then(|| start.map_or("last closed".to_owned(), |start| start.to_string()));
        let values = match stored {
            Stored::Count(count) => vec![count.to_string()],
            Stored::Row { cells, .. } => cells.iter().map(ToString::to_string).collect(),
        };
        window.into_iter().chain([key.to_owned()]).chain(values).map(Excerpt::of).collect()
    });
    Rows { columns: columns.into_iter().map(str::to_owned).collect(), cells: cells.collect() }
}
