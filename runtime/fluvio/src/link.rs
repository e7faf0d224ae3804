//! A group of services on Fluvio. Their outputs are acknowledged first, and then their positions and
//! state are saved together in the local store, so a crash repeats records and never loses one.

use std::cell::Cell;
use std::collections::HashMap;

use pipesmith_connector::Fault;
use pipesmith_core::Result;
use pipesmith_dataflow::Service;
use pipesmith_dataflow::engine::link::{self, Apply, Arrival, Link, Taken};
use pipesmith_topics::{Appends, Changes, Consumer, Position, Start, Store, Transaction};

use crate::Attempt;
use crate::client::Client;
use crate::lane::{self, Lane};
use crate::partition::Partition;
use crate::sender::Sender;

pub struct FluvioLink<'a> {
    store: &'a Store,
    /// Set with an error that connecting again may mend.
    may_retry: &'a Cell<bool>,
    lanes: Vec<Lane>,
    /// For each lane, its input, and its position as last saved.
    places: Vec<(usize, Position)>,
    senders: HashMap<String, Sender>,
}

/// The saved position of a service in a partition, or else the one that `start` names.
pub fn position(store: &Store, consumer: Consumer, partition: &Partition, start: Start) -> Attempt<Position> {
    let first = Start::Offset(start.resolve_within(partition.offsets()?));
    store.starting_position(consumer, &partition.replica.to_string(), first).map_err(Fault::Fatal)
}

impl<'a> FluvioLink<'a> {
    pub fn open(
        client: &Client,
        store: &'a Store,
        dataflow: &str,
        group: &[Service],
        may_retry: &'a Cell<bool>,
    ) -> Attempt<Self> {
        let (mut lanes, mut places, mut senders) = (Vec::new(), Vec::new(), HashMap::new());
        for (index, input) in link::inputs(group).into_iter().enumerate() {
            let Service { name, tuning, .. } = group[input.service];
            for partition in client.ensure(&input.topic, 1)?.partitions {
                // Only a partition that was added since the run began has no position yet.
                let saved = position(store, Consumer::new(dataflow, name), &partition, Start::Beginning(0))?;
                let way_out = format!(
                    "To start afresh, run `state delete {name} --offsets`, with `/fluvio` added to --data-dir"
                );
                lanes.push(Lane::new(partition, saved.next, tuning.max_bytes, way_out));
                places.push((index, saved));
            }
        }
        for service in group {
            for topic in service.written_topics() {
                let sender = Sender::new(client.ensure(topic, 1)?, service.tuning).map_err(Fault::Fatal)?;
                senders.insert(topic.to_owned(), sender);
            }
        }
        Ok(Self { store, may_retry, lanes, places, senders })
    }

    fn settle<T>(&self, attempt: Attempt<T>) -> Result<T> {
        self.may_retry.set(matches!(attempt, Err(Fault::Down(_))));
        Ok(attempt?)
    }

    /// The lanes of an input that have records to take.
    fn behind(&self, input: usize) -> impl Iterator<Item = &Lane> {
        let lanes = self.lanes.iter().zip(&self.places);
        lanes.filter(move |(lane, place)| place.0 == input && lane.is_behind()).map(|(lane, _)| lane)
    }

    fn take_waiting(&mut self, mut take: impl FnMut(Arrival) -> Taken) -> Attempt<bool> {
        self.lanes.iter_mut().try_for_each(Lane::look_ahead)?;
        let mut any = false;
        while let Some(index) = lane::oldest(&mut self.lanes)?
            && let Some(record) = self.lanes[index].peek()
        {
            let (lane, (input, position)) = (&self.lanes[index], &mut self.places[index]);
            let partition = Some(lane.partition.replica.partition as i32);
            let taken = take(Arrival { input: *input, partition, offset: lane.next, record });
            position.failed += taken.failures;
            self.lanes[index].advance();
            any = true;
            if taken.pause {
                break;
            }
        }
        Ok(any)
    }

    fn write(&mut self, appends: &mut Appends) -> Attempt<()> {
        for (topic, packed) in appends.take() {
            self.senders.get_mut(topic).expect("a service writes only to its sinks").send_packed(&packed)?;
        }
        self.senders.values_mut().try_for_each(Sender::flush)
    }
}

impl Link for FluvioLink<'_> {
    fn replay(&mut self, consumer: &Consumer, apply: Apply) -> Result<()> {
        self.store.replay(consumer, apply)
    }

    /// In the order of their timestamps.
    fn read(&mut self, take: impl FnMut(Arrival) -> Taken) -> Result<bool> {
        let outcome = self.take_waiting(take);
        self.settle(outcome)
    }

    fn is_busy(&self, input: usize) -> bool {
        self.behind(input).next().is_some()
    }

    /// It asks afresh, as a lane learns little of its partition's end while it is behind.
    fn lag(&self, input: usize) -> Option<u64> {
        let behind = self.behind(input);
        behind.map(|lane| Some(lane.partition.offsets().ok()?.end.saturating_sub(lane.next))).sum()
    }

    fn max_record_bytes(&self, topic: &str) -> Option<usize> {
        self.senders.get(topic).map(|sender| sender.max_record_bytes)
    }

    fn commit(&mut self, appends: &mut Appends, changes: &[Changes]) -> Result<()> {
        let written = self.write(appends);
        self.settle(written)?;
        let mut positions = Vec::new();
        for (lane, (_, position)) in self.lanes.iter().zip(&mut self.places) {
            if std::mem::replace(&mut position.next, lane.next) != lane.next {
                positions.push(position.clone());
            }
        }
        if positions.is_empty() && changes.is_empty() {
            return Ok(());
        }
        self.store.commit(Transaction { appends: None, positions: &positions, changes })
    }
}
