//! Batching policies, for every input, output and buffer that has one.

mod outbox;

use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Message, Result, Site};
use pipesmith_host::{log_error, owner};
use pipesmith_metrics::{Detail, Measure, Meter, Role};
use pipesmith_pipeline::ack::{causes, number_origins};
use pipesmith_pipeline::output::forward;
use pipesmith_pipeline::{Ack, Context, Input, Monitor, Output, Processors, Sink, Trail, chunk};

use outbox::Outbox;

/// A batch ends here whatever its policy says.
const MAX_BATCH_BYTES: usize = 256 << 20;

/// A batch ends on the first of these that is set. A count, size or period of zero is not set.
///
/// Its metrics are those of the [`owner`] of the thread that puts it in place.
#[derive(Default)]
pub struct Policy {
    pub count: usize,
    pub byte_size: usize,
    pub period: Option<Duration>,
    pub check: Option<Mapping>,
    pub processors: Processors,
}

impl Policy {
    /// Puts the policy in front of an output.
    pub fn before(self, output: Sink) -> Result<Sink> {
        Arc::new(self).shared_before(output)
    }

    /// As [`Self::before`], for one of several outputs that each gather their own batches.
    pub fn shared_before(self: &Arc<Self>, output: Sink) -> Result<Sink> {
        if self.changes_nothing() {
            return Ok(output);
        }
        Ok(Batcher::start(Arc::clone(self), output, Created::of_owner())?)
    }

    /// Puts the policy behind an input.
    pub fn after(self, input: Box<dyn Input>) -> Box<dyn Input> {
        if self.changes_nothing() {
            return input;
        }
        Box::new(Batched { input, policy: Arc::new(self), created: Created::of_owner() })
    }

    fn period(&self) -> Option<Duration> {
        self.period.filter(|period| !period.is_zero())
    }

    fn has_trigger(&self) -> bool {
        self.count > 1 || self.byte_size > 0 || self.period().is_some() || self.check.is_some()
    }

    fn changes_nothing(&self) -> bool {
        !self.has_trigger() && self.processors.is_empty()
    }

    fn ends(&self, batch: &[Message], bytes: usize) -> Option<Mechanism> {
        let passes = |check: &Mapping| {
            let passed = check.check(batch, batch.len() - 1);
            passed.inspect_err(|error| log_error!("the batching check failed: {error}")).unwrap_or(false)
        };
        if !self.has_trigger() || (1..=batch.len()).contains(&self.count) {
            Some(Mechanism::Count)
        } else if (1..=bytes).contains(&self.byte_size) || bytes + size_of_val(batch) >= MAX_BATCH_BYTES {
            Some(Mechanism::Size)
        } else {
            self.check.as_ref().is_some_and(passes).then_some(Mechanism::Check)
        }
    }
}

/// What ends a batch.
#[derive(Clone, Copy)]
enum Mechanism {
    Count,
    Size,
    Period,
    Check,
}

impl Mechanism {
    const NAMES: [&str; 4] = ["count", "size", "period", "check"];
}

/// Counts batches by [`Mechanism`], if metrics are wanted.
#[derive(Clone, Copy)]
struct Created(Option<[&'static Meter; Mechanism::NAMES.len()]>);

impl Created {
    fn of_owner() -> Self {
        let meters = |Site { path, label, .. }| {
            Mechanism::NAMES.map(|name| Meter::of(Role::Batching(name), &format!("{path}.batching"), label))
        };
        Self(owner::current().filter(|_| Detail::Metrics.is_wanted()).map(meters))
    }

    fn count(&self, mechanism: Mechanism) {
        if let Some(meters) = &self.0 {
            meters[mechanism as usize].add(Measure::BatchesSent, 1);
        }
    }
}

struct Batched {
    input: Box<dyn Input>,
    policy: Arc<Policy>,
    created: Created,
}

impl Input for Batched {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let batcher = Batcher::start(Arc::clone(&self.policy), Arc::clone(to), self.created)?;
        let outcome = self.input.run(&(Arc::clone(&batcher) as Sink), context);
        batcher.finish();
        outcome
    }

    fn close(&mut self) -> Result<()> {
        self.policy.processors.close();
        self.input.close()
    }
}

struct Batcher {
    policy: Arc<Policy>,
    to: Sink,
    created: Created,
    state: Monitor<State>,
    /// Finished batches go in while the state is locked, which keeps them in order.
    outbox: Outbox<Held>,
}

#[derive(Default)]
struct State {
    held: Held,
    /// Of the contents of the unfinished batch.
    bytes: usize,
    /// Counts finished batches.
    number: u32,
    last_flush: Option<Instant>,
    finished: bool,
}

#[derive(Default)]
struct Held {
    messages: Vec<Message>,
    /// Each with the index of the first message that it covers.
    acks: Vec<(usize, Ack)>,
}

impl Batcher {
    fn start(policy: Arc<Policy>, to: Sink, created: Created) -> Result<Arc<Self>> {
        let batcher =
            Arc::new(Self { policy, to, created, state: Monitor::default(), outbox: Outbox::default() });
        if let Some(period) = batcher.policy.period() {
            let batcher = Arc::clone(&batcher);
            pipesmith_host::spawn("batching", move || batcher.flush_every(period))?;
        }
        Ok(batcher)
    }

    fn flush_every(&self, period: Duration) {
        let mut state = self.state.lock();
        while !state.finished {
            let pause = period.saturating_sub(state.last_flush.get_or_insert_with(Instant::now).elapsed());
            if !pause.is_zero() {
                state = self.state.wait(state, pause);
                continue;
            }
            if !state.held.messages.is_empty() {
                self.created.count(Mechanism::Period);
            }
            self.flush(state);
            state = self.state.lock();
        }
    }

    /// Flushes the partial batch, and from now on whatever else arrives.
    fn finish(&self) {
        let mut state = self.state.lock();
        state.finished = true;
        self.state.notify();
        self.flush(state);
        self.outbox.wait_until_idle();
    }

    fn flush(&self, mut state: MutexGuard<State>) {
        state.end_batch();
        self.outbox.put(std::mem::take(&mut state.held));
        self.pass_on(state);
    }

    fn pass_on(&self, state: MutexGuard<State>) {
        drop(state);
        self.outbox.empty(|held| self.release(held));
    }

    /// Passes finished batches on as one chunk, whose refusals go back to the chunks that they came in.
    fn release(&self, Held { mut messages, acks }: Held) {
        if messages.is_empty() {
            return;
        }
        let trail = Trail {
            replies: acks.iter().find_map(|(_, ack)| ack.trail.replies.clone()),
            replayed: acks.iter().any(|(_, ack)| ack.trail.replayed),
            refuses_flagged: acks.iter().any(|(_, ack)| ack.trail.refuses_flagged),
        };
        let (batches, origins): (Vec<_>, Vec<_>) =
            messages.iter().map(|message| (message.batch, message.origin)).unzip();
        number_origins(&mut messages);
        let ack = Ack::new(trail, move |refusals| {
            for (index, cause) in causes(&batches, &refusals).into_iter().enumerate() {
                if let Some(cause) = cause {
                    let (_, ack) = &acks[acks.partition_point(|(start, _)| *start <= index) - 1];
                    ack.refuse(origins[index], cause.clone());
                }
            }
            acks.into_iter().for_each(|(_, ack)| ack.done());
        });
        forward(&*self.to, self.process(messages), ack);
    }

    /// Whatever the processors make of a batch is one batch.
    fn process(&self, messages: Vec<Message>) -> Vec<Message> {
        if self.policy.processors.is_empty() {
            return messages;
        }
        let mut processed = Vec::new();
        for mut batch in chunk::batches(&messages).map(<[Message]>::to_vec) {
            self.policy.processors.run_chunk(&mut batch);
            chunk::push_batch(&mut processed, batch);
        }
        processed
    }
}

impl State {
    fn end_batch(&mut self) {
        self.bytes = 0;
        self.number = self.number.wrapping_add(1);
        self.last_flush = Some(Instant::now());
    }
}

impl Output for Batcher {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let mut locked = self.state.lock();
        let state = &mut *locked;
        let first_new = state.held.messages.len();
        state.held.acks.push((first_new, ack.share()));
        let (mut open, mut due) = (0, None);
        let mut messages = messages.into_iter().peekable();
        while let Some(mut message) = messages.next() {
            // An incoming batch is never divided.
            let is_last = messages.peek().is_none_or(|next| next.batch != message.batch);
            message.batch = state.number;
            state.bytes += message.content().len();
            state.held.messages.push(message);
            due = due.or_else(|| self.policy.ends(&state.held.messages[open..], state.bytes));
            if is_last && (due.is_some() || (state.finished && messages.peek().is_none())) {
                if let Some(mechanism) = due.take() {
                    self.created.count(mechanism);
                }
                state.end_batch();
                open = state.held.messages.len();
            }
        }
        state.held.messages[open.max(first_new)..].iter_mut().for_each(chunk::detach);
        let finished = (open > 0).then(|| {
            let messages = state.held.messages.split_off(open);
            let acks = if messages.is_empty() { Vec::new() } else { vec![(0, ack.share())] };
            std::mem::replace(&mut state.held, Held { messages, acks })
        });
        // Before any other thread can release the chunk, so that it is never the last share.
        ack.done();
        if let Some(finished) = finished {
            self.outbox.put(finished);
        }
        // Even with nothing finished, or the next batch would grow for as long as the output is held up.
        self.pass_on(locked);
    }

    fn may_ask_again(&self) -> bool {
        self.to.may_ask_again()
    }

    fn drain(&self) {
        self.finish();
        self.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.policy.processors.close();
        self.to.close()
    }
}

#[cfg(test)]
mod tests;
