//! The input's own thread, which sends chunks from the lanes and notes what becomes of them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::thread::JoinHandle;

use pipesmith_core::{Message, Result, bail, error};
use pipesmith_host::log_error;
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::ack::causes;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Cause, Context, Input, Monitor, Output, Refusal, Sink, Trail, chunk};

use super::NEVER;
use super::fetcher::Fetcher;
use super::lanes::{Chunk, Lanes, Window};
use super::source::Source;

struct Reader {
    source: Arc<Source>,
    window: Window,
    batching: Arc<Policy>,
    auto_replay_nacks: bool,
    /// It outlives a run, to commit what is acknowledged later.
    fetcher: Option<(Arc<Monitor<Lanes>>, JoinHandle<()>)>,
}

pub fn reader(
    source: Source,
    window: Window,
    batching: Policy,
    auto_replay_nacks: bool,
) -> Result<Box<dyn Input>> {
    if matches!(window, Window::Messages(0)) {
        bail!("`checkpoint_limit` must be at least 1");
    }
    crate::reach::follow(&source.config)?;
    let (source, batching) = (Arc::new(source), Arc::new(batching));
    Ok(Box::new(Reader { source, window, batching, auto_replay_nacks, fetcher: None }))
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        self.disconnect()?;
        let lanes = Arc::new(Monitor::default());
        let fetcher = Fetcher::new(Arc::clone(&self.source), Arc::clone(&lanes))?;
        self.fetcher = Some((Arc::clone(&lanes), pipesmith_host::spawn("kafka fetcher", || fetcher.run())?));
        let woken = Arc::downgrade(&lanes);
        context.stop().on_request(move || {
            if let Some(lanes) = woken.upgrade() {
                // Without the lock, it could come between the reader's check for a stop and its wait.
                let _turn = lanes.lock();
                lanes.notify();
            }
        });
        let mut sinks = HashMap::new();
        let outcome = self.send(&lanes, &mut sinks, &replaying(to, self.auto_replay_nacks), context);
        sinks.values().for_each(|sink| sink.drain());
        outcome
    }

    fn close(&mut self) -> Result<()> {
        self.batching.processors.close();
        self.disconnect()
    }
}

impl Reader {
    /// Each partition has a sink of its own, so that a batch never mixes them.
    fn send(
        &self,
        lanes: &Arc<Monitor<Lanes>>,
        sinks: &mut HashMap<usize, Sink>,
        to: &Sink,
        context: &Context,
    ) -> Result<()> {
        while let Some(Chunk { lane, ticket, offsets, messages }) = self.next(lanes, context)? {
            let sink = match sinks.entry(lane) {
                Entry::Occupied(sink) => sink.into_mut(),
                Entry::Vacant(place) => {
                    let counted = Counted { lanes: Arc::clone(lanes), lane, to: Arc::clone(to) };
                    place.insert(self.batching.shared_before(Arc::new(counted))?)
                }
            };
            let batches: Vec<_> = messages.iter().map(|message| message.batch).collect();
            let (lanes, replays) = (Arc::clone(lanes), self.auto_replay_nacks);
            let ack = context.ack(Trail::default(), move |refusals| {
                let refused = first_to_read_again(&batches, refusals, replays).map(|index| offsets[index]);
                lanes.lock().all[lane].checkpoint.settle(ticket, refused);
            });
            sink.write(messages, ack);
        }
        Ok(())
    }

    fn next(&self, monitor: &Monitor<Lanes>, context: &Context) -> Result<Option<Chunk>> {
        let mut lanes = monitor.lock();
        while !context.stop().requested() {
            if let Some(chunk) = lanes.take(self.window) {
                monitor.notify();
                return Ok(Some(chunk));
            }
            if let Some(cause) = lanes.failure.as_ref().filter(|_| lanes.waiting_bytes() == 0) {
                return Err(cause.clone());
            }
            lanes = monitor.wait(lanes, NEVER);
        }
        Ok(None)
    }

    fn disconnect(&mut self) -> Result<()> {
        let Some((lanes, fetcher)) = self.fetcher.take() else { return Ok(()) };
        lanes.lock().closing = true;
        lanes.notify();
        fetcher.join().map_err(|_| error!("the thread that reads Kafka has failed"))
    }
}

/// Without `auto_replay_nacks`, a message that an output refuses for now is given up, as in Benthos.
fn first_to_read_again(batches: &[u32], refusals: &[Refusal], replays: bool) -> Option<usize> {
    if refusals.is_empty() {
        return None;
    }
    causes(batches, refusals).into_iter().position(|cause| match cause {
        Some(Cause::Transient(error)) if !replays => {
            log_error!("a message was refused, and is not sent again: {error}");
            false
        }
        cause => cause.is_some(),
    })
}

/// Counts what a partition has in flight. It stands behind `batching`, so that a batch can fill
/// whatever the window.
struct Counted {
    lanes: Arc<Monitor<Lanes>>,
    lane: usize,
    to: Sink,
}

impl Output for Counted {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let (monitor, lane) = (Arc::clone(&self.lanes), self.lane);
        let (count, bytes) = (messages.len(), chunk::weight(&messages));
        let mut lanes = self.lanes.lock();
        lanes.all[lane].flying += count;
        lanes.flying_bytes += bytes;
        drop(lanes);
        let counted = Ack::new(ack.trail.clone(), move |refusals| {
            refusals.into_iter().for_each(|Refusal { origin, cause }| ack.refuse(origin, cause));
            ack.done();
            let mut lanes = monitor.lock();
            lanes.all[lane].flying -= count;
            lanes.flying_bytes -= bytes;
            monitor.notify();
        });
        self.to.write(messages, counted);
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Error;

    use super::*;

    #[test]
    fn a_commit_stops_at_a_refusal_unless_it_is_given_up() {
        let refusals = [
            Refusal { origin: 3, cause: Cause::Unwanted },
            Refusal { origin: 1, cause: Cause::Transient(Error::new("busy")) },
        ];
        let first = |refusals, replays| first_to_read_again(&[0, 1, 2, 3], refusals, replays);
        assert_eq!(
            [first(&refusals, true), first(&refusals, false), first(&[], true)],
            [Some(1), Some(3), None]
        );
    }
}
