//! Reads another input until a message passes a check, or none comes for a while.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Message, Result, Site, Value};
use pipesmith_host::stop::Stop;
use pipesmith_host::{lock, log_error};
use pipesmith_pipeline::{Ack, Cause, Context, Input, Output, Sink, chunk};

use super::branch;

/// Keeps an input that ends at once from spinning.
const PAUSE_AFTER_EMPTY_RUN: Duration = Duration::from_millis(100);

pub struct Settings {
    pub input: Box<dyn Input>,
    pub check: Option<Mapping>,
    pub idle_timeout: Option<Duration>,
    pub restart_input: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(settings))
}

impl Input for Settings {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let context = context.child();
        let state = Mutex::new(State { last_message: Instant::now(), passed: false });
        let gate =
            Arc::new(Gate { to: Arc::clone(to), check: self.check, stop: context.stop().clone(), state });
        if let Some(timeout) = self.idle_timeout.filter(|timeout| !timeout.is_zero()) {
            let gate = Arc::clone(&gate);
            pipesmith_host::spawn("idle", move || gate.stop_when_idle(timeout))?;
        }
        let outcome = loop {
            let started = Instant::now();
            let outcome = self.input.run(&(Arc::clone(&gate) as Sink), &context);
            let was_empty = lock(&gate.state).last_message < started;
            let pause = if was_empty { PAUSE_AFTER_EMPTY_RUN } else { Duration::ZERO };
            if outcome.is_err() || !self.restart_input || !context.stop().sleep(pause) {
                break outcome;
            }
        };
        context.stop().request();
        outcome
    }

    fn close(&mut self) -> Result<()> {
        self.input.close()
    }
}

struct Gate {
    to: Sink,
    check: Option<Mapping>,
    stop: Stop,
    /// Held while a chunk is passed on, so that back pressure is not taken for idleness.
    state: Mutex<State>,
}

struct State {
    last_message: Instant,
    passed: bool,
}

impl Gate {
    fn stop_when_idle(&self, timeout: Duration) {
        let mut left = timeout;
        while !left.is_zero() && self.stop.sleep(left) {
            left = if branch::is_any_held_back() {
                timeout
            } else {
                timeout.saturating_sub(lock(&self.state).last_message.elapsed())
            };
        }
        self.stop.request();
    }

    /// The first batch that passes.
    fn find_final(&self, messages: &[Message]) -> Option<Range<usize>> {
        let (check, mut end) = (self.check?, 0);
        chunk::batches(messages).find_map(|batch| {
            end += batch.len();
            let passed =
                check.check(batch, 0).inspect_err(|error| log_error!("read_until's check failed: {error}"));
            passed.unwrap_or(false).then_some(end - batch.len()..end)
        })
    }
}

impl Output for Gate {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        let mut state = lock(&self.state);
        // What was let in before the end must still be written.
        if state.passed && !ack.trail.replayed {
            return ack.refuse_all(&messages, &Cause::Unwanted);
        }
        if !state.passed
            && let Some(Range { start, end }) = self.find_final(&messages)
        {
            state.passed = true;
            self.stop.request();
            messages[start].metadata.set(b"benthos_read_until", Value::str("final"));
            if !ack.trail.replayed {
                ack.share().refuse_all(&messages.split_off(end), &Cause::Unwanted);
            }
        }
        self.to.write(messages, ack);
        state.last_message = Instant::now();
    }

    fn may_ask_again(&self) -> bool {
        self.to.may_ask_again()
    }
}
