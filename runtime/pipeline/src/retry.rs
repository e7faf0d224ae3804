//! Sends refused messages again: for `auto_replay_nacks`, the `retry` output and those that imply it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use pipesmith_core::{Error, Message, Result};
use pipesmith_host::log_error;

use crate::{Ack, Backoff, Cause, Delays, Monitor, Output, Sink, Turn, back_pressure, chunk};

const LOG_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Policy {
    pub backoff: Backoff,
    /// How many retries come before the first pause.
    pub immediate_retries: usize,
    /// Zero means no limit.
    pub max_retries: usize,
    /// New messages wait while more than this waits to be sent again.
    pub max_backlog_bytes: usize,
}

impl Policy {
    /// An input's: later messages overtake one that keeps failing.
    pub const REPLAY: Self = Self {
        backoff: endless(Duration::from_millis(1), Duration::from_secs(1)),
        immediate_retries: 2,
        max_retries: 0,
        max_backlog_bytes: 8 << 20,
    };

    /// An output's: nothing new is tried while it is failing.
    pub const UNTIL_SUCCESS: Self = Self {
        backoff: endless(Duration::from_millis(500), Duration::from_secs(3)),
        immediate_retries: 0,
        max_retries: 0,
        max_backlog_bytes: 0,
    };
}

const fn endless(initial_interval: Duration, max_interval: Duration) -> Backoff {
    Backoff { initial_interval, max_interval, max_elapsed_time: Duration::ZERO }
}

/// What an input with `auto_replay_nacks` writes to.
pub fn replaying(to: &Sink, enabled: bool) -> Sink {
    if enabled { retrying(Arc::clone(to), Policy::REPLAY) } else { Arc::clone(to) }
}

pub fn retrying(to: Sink, policy: Policy) -> Sink {
    Arc::new(Retry(Arc::new(Shared { to, policy, backlog: Monitor::default() })))
}

struct Retry(Arc<Shared>);

struct Shared {
    to: Sink,
    policy: Policy,
    backlog: Monitor<Backlog>,
}

#[derive(Default)]
struct Backlog {
    /// By the time they are due, then by arrival.
    attempts: BTreeMap<(Instant, u64), Attempt>,
    arrivals: u64,
    /// Of those that wait, and of the one being sent.
    bytes: usize,
    sender: Option<ThreadId>,
    last_logged: Option<Instant>,
}

struct Attempt {
    messages: Vec<Message>,
    ack: Ack,
    retries: usize,
    delays: Delays,
}

impl Output for Retry {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.write_in_turn(messages, ack, Turn::default());
    }

    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        let Shared { to, policy, backlog } = &*self.0;
        if !to.may_ask_again() && !ack.trail.refuses_flagged {
            return to.write_in_turn(messages, ack, turn);
        }
        let has_room = |backlog: &Backlog| backlog.bytes <= policy.max_backlog_bytes;
        back_pressure::wait_for_room(backlog, |backlog| backlog.sender, has_room);
        self.0.send(Attempt { messages, ack, retries: 0, delays: policy.backoff.delays() }, turn);
    }

    fn may_ask_again(&self) -> bool {
        let Policy { max_retries, backoff, .. } = self.0.policy;
        (max_retries > 0 || !backoff.max_elapsed_time.is_zero()) && self.0.to.may_ask_again()
    }

    fn drain(&self) {
        self.0.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.0.to.close()
    }
}

impl Shared {
    fn send(self: &Arc<Self>, Attempt { mut messages, ack, retries, delays }: Attempt, turn: Turn) {
        let shared = Arc::clone(self);
        let ack =
            ack.intercept(&mut messages, move |refused, ack| shared.settle(refused, ack, retries, delays));
        self.to.write_in_turn(messages, ack, turn);
    }

    fn settle(
        self: Arc<Self>,
        refused: Vec<(Message, Cause)>,
        mut ack: Ack,
        retries: usize,
        mut delays: Delays,
    ) {
        let delay = match retries {
            retries if retries < self.policy.immediate_retries => Some(Duration::ZERO),
            retries if retries > 0 && retries == self.policy.max_retries => None,
            _ => delays.next(),
        };
        let (mut messages, mut last_error) = (Vec::new(), None);
        for (mut message, cause) in refused {
            match (cause, delay) {
                (Cause::Transient(error), Some(_)) => {
                    chunk::detach(&mut message);
                    messages.push(message);
                    last_error = Some(error);
                }
                (cause, _) => ack.refuse(message.origin, cause),
            }
        }
        let Some((delay, error)) = delay.zip(last_error) else { return ack.done() };
        ack.trail.replayed = true;
        self.schedule(Attempt { messages, ack, retries: retries + 1, delays }, delay, &error);
    }

    /// The attempt is made on another thread, since this one may be inside the output that refused it.
    fn schedule(self: Arc<Self>, attempt: Attempt, delay: Duration, error: &Error) {
        let (now, mut backlog) = (Instant::now(), self.backlog.lock());
        if backlog.last_logged.is_none_or(|logged| now - logged >= LOG_INTERVAL) {
            backlog.last_logged = Some(now);
            log_error!(
                "attempt {} to write a message failed, and it is sent again: {error}",
                attempt.retries
            );
        }
        if backlog.sender.is_none() {
            let shared = Arc::clone(&self);
            match pipesmith_host::spawn("retries", move || shared.send_backlog()) {
                Ok(sender) => backlog.sender = Some(sender.thread().id()),
                Err(error) => {
                    drop(backlog);
                    return attempt.ack.refuse_all(&attempt.messages, &Cause::Permanent(error));
                }
            }
        }
        backlog.bytes += chunk::weight(&attempt.messages);
        backlog.arrivals += 1;
        let key = (now + delay, backlog.arrivals);
        backlog.attempts.insert(key, attempt);
        self.backlog.notify();
    }

    fn send_backlog(self: Arc<Self>) {
        let mut backlog = self.backlog.lock();
        while let Some(first) = backlog.attempts.first_entry() {
            let pause = first.key().0.saturating_duration_since(Instant::now());
            if !pause.is_zero() {
                backlog = self.backlog.wait(backlog, pause);
                continue;
            }
            let attempt = first.remove();
            let bytes = chunk::weight(&attempt.messages);
            drop(backlog);
            self.send(attempt, Turn::default());
            backlog = self.backlog.lock();
            backlog.bytes -= bytes;
            self.backlog.notify();
        }
        backlog.sender = None;
    }
}
