//! Writes to several outputs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pipesmith_core::{Message, Result, Site, bail};
use pipesmith_host::owner;
use pipesmith_pipeline::ack::{causes, number_origins};
use pipesmith_pipeline::handover::Handover;
use pipesmith_pipeline::output::close_all;
use pipesmith_pipeline::retry::{self, retrying};
use pipesmith_pipeline::{Ack, Output, Sink, chunk};

use super::write_to_each;
use crate::batching::Policy;

pipesmith_core::choices! {
    pub enum Pattern {
        FanOut = "fan_out",
        FanOutFailFast = "fan_out_fail_fast",
        Sequential = "fan_out_sequential",
        SequentialFailFast = "fan_out_sequential_fail_fast",
        RoundRobin = "round_robin",
        Greedy = "greedy",
    }
}

pub struct Settings {
    pub pattern: Pattern,
    pub outputs: Vec<Box<dyn Output>>,
    pub batching: Policy,
    /// Whether two outputs write to one place, where the order of batches must be kept between them.
    pub interleaved: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    let Settings { pattern, outputs, batching, interleaved } = settings;
    let retries = outputs.len() > 1 && matches!(pattern, Pattern::FanOut | Pattern::Sequential);
    let persistent = |output| if retries { retrying(output, retry::Policy::UNTIL_SUCCESS) } else { output };
    let outputs: Arc<[Sink]> = outputs.into_iter().map(Sink::from).map(persistent).collect();
    let sink = match &*outputs {
        [] => bail!("a broker needs at least one output"),
        [only] => Arc::clone(only),
        _ => {
            let unsettled = outputs.iter().map(|_| AtomicUsize::new(0)).collect();
            let (dealt, handover) = Default::default();
            Arc::new(Broker { pattern, outputs, interleaved, dealt, unsettled, handover })
        }
    };
    Ok(Box::new(owner::within(Some(site), || batching.before(sink))?))
}

struct Broker {
    pattern: Pattern,
    outputs: Arc<[Sink]>,
    interleaved: bool,
    /// How many batches (for `round_robin`) or chunks (for `greedy`) have been dealt.
    dealt: AtomicUsize,
    /// How many chunks each output is still at, for `greedy`.
    unsettled: Arc<[AtomicUsize]>,
    /// From each output of a sequence to the next.
    handover: Handover,
}

impl Broker {
    fn dispatch(&self, messages: Vec<Message>, ack: Ack) {
        match self.pattern {
            Pattern::FanOut | Pattern::FanOutFailFast => {
                write_to_each(
                    self.outputs.iter().zip(std::iter::repeat_n(messages, self.outputs.len())),
                    ack,
                );
            }
            Pattern::Sequential | Pattern::SequentialFailFast => {
                self.handover.wait_for_room();
                in_sequence(Arc::clone(&self.outputs), self.handover.clone(), 0, messages, ack);
            }
            Pattern::RoundRobin => {
                let mut hands = vec![Vec::new(); self.outputs.len()];
                for batch in chunk::batches(&messages) {
                    hands[self.dealt.fetch_add(1, Relaxed) % self.outputs.len()].extend_from_slice(batch);
                }
                write_to_each(self.outputs.iter().zip(hands), ack);
            }
            Pattern::Greedy => self.give_to_least_busy(messages, ack),
        }
    }

    fn give_to_least_busy(&self, messages: Vec<Message>, ack: Ack) {
        let (first, count) = (self.dealt.fetch_add(1, Relaxed), self.outputs.len());
        let candidates = (0..count).map(|offset| (first + offset) % count);
        let chosen = candidates.min_by_key(|&index| self.unsettled[index].load(Relaxed)).unwrap_or(0);
        let unsettled = Arc::clone(&self.unsettled);
        unsettled[chosen].fetch_add(1, Relaxed);
        let counted = ack.inspect(move |_| _ = unsettled[chosen].fetch_sub(1, Relaxed));
        self.outputs[chosen].write(messages, counted);
    }
}

/// Gives each output what the one before it has written.
fn in_sequence(outputs: Arc<[Sink]>, handover: Handover, index: usize, messages: Vec<Message>, ack: Ack) {
    let Some(output) = outputs.get(index).filter(|_| !messages.is_empty()).cloned() else {
        return ack.done();
    };
    let mut copies = messages.clone();
    number_origins(&mut copies);
    let onward = handover.clone();
    let next = Ack::new(ack.trail.clone(), move |refusals| {
        let batches: Vec<u32> = messages.iter().map(|message| message.batch).collect();
        let mut written = Vec::with_capacity(messages.len());
        for (message, cause) in messages.into_iter().zip(causes(&batches, &refusals)) {
            match cause {
                Some(cause) => ack.refuse(message.origin, cause.clone()),
                None => written.push(message),
            }
        }
        in_sequence(outputs, onward, index + 1, written, ack);
    });
    if index == 0 { output.write(copies, next) } else { handover.write(&output, copies, next) }
}

impl Output for Broker {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if !self.interleaved {
            return self.dispatch(messages, ack);
        }
        chunk::batches(&messages).for_each(|batch| self.dispatch(batch.to_vec(), ack.share()));
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        self.outputs.iter().any(Output::may_ask_again)
    }

    fn drain(&self) {
        self.outputs.iter().for_each(Output::drain);
    }

    fn close(&self) -> Result<()> {
        close_all(self.outputs.iter().map(Arc::as_ref))
    }
}
