//! At-least-once delivery, over random trees of outputs, batching and processors.
//!
//! A message's content lists the numbered parts that it carries. Every input message has three.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use pipesmith_core::{Error, Message, Result, Site};
use pipesmith_pipeline::ack::{causes, number_origins};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{
    Ack, Backoff, Batch, Cause, Context, Input, Output, Processor, Processors, Refusal, Sink, Strategy,
    Stream, Trail, chunk, input, output,
};

use crate::batching::Policy;
use crate::output::broker::{self, Pattern};
use crate::output::{fallback, reject_errored, retry, switch};

const MESSAGES: usize = 24;
const PARTS: usize = 3;
/// A leaf fails a part at most this often, so that every run ends.
const MAX_FAILURES: u64 = 2;

fn carrying(parts: impl IntoIterator<Item = u8>) -> Message {
    Message::new(parts.into_iter().collect::<Vec<u8>>())
}

/// Which outputs must have written or dropped a part before its input is acknowledged.
#[derive(Clone)]
enum Duty {
    Leaf(Arc<Mutex<Vec<u8>>>),
    All(Vec<Duty>),
    Any(Vec<Duty>),
}

impl Duty {
    fn is_met(&self, part: u8) -> bool {
        match self {
            Self::Leaf(handled) => handled.lock().unwrap().contains(&part),
            Self::All(duties) => duties.iter().all(|duty| duty.is_met(part)),
            Self::Any(duties) => duties.iter().any(|duty| duty.is_met(part)),
        }
    }
}

/// Fails by its seed, the part and the attempt, whichever thread makes that.
struct Flaky {
    seed: u64,
    attempts: Mutex<HashMap<u8, u64>>,
    written: Arc<Mutex<Vec<u8>>>,
}

impl Output for Flaky {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        for message in messages {
            let part = message.content()[0];
            let attempt =
                *self.attempts.lock().unwrap().entry(part).and_modify(|count| *count += 1).or_default();
            let luck = Rng::with_seed(self.seed ^ (u64::from(part) << 8) ^ attempt).u8(..16);
            match if attempt < MAX_FAILURES { luck } else { u8::MAX } {
                0 => return drop(ack),
                1..4 => ack.refuse(message.origin, Cause::Transient(Error::new("flaky"))),
                _ => self.written.lock().unwrap().extend(message.content()),
            }
        }
        ack.done();
    }
}

enum Step {
    Unarchive,
    Archive,
    Split,
    /// Drops every fifth part, and notes that.
    Filter(Arc<Mutex<Vec<u8>>>),
}

impl Processor for Step {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let parts =
            batch.iter().flat_map(|message| message.content().iter().map(|part| (*part, message.origin)));
        let alone = |(part, origin)| {
            let mut message = carrying([part]);
            message.origin = origin;
            message
        };
        match self {
            Self::Unarchive => out.push(parts.map(alone).collect()),
            Self::Archive => {
                let mut merged = carrying(parts.map(|(part, _)| part));
                merged.origin = Message::MANY;
                out.push(vec![merged]);
            }
            Self::Split => out.extend(batch.chunks(2).map(<[Message]>::to_vec)),
            Self::Filter(dropped) => {
                let (gone, kept): (Vec<_>, Vec<_>) = parts.partition(|(part, _)| part.is_multiple_of(5));
                dropped.lock().unwrap().extend(gone.into_iter().map(|(part, _)| part));
                out.push(kept.into_iter().map(alone).collect());
            }
        }
    }
}

struct Builder {
    rng: Rng,
    dropped: Arc<Mutex<Vec<u8>>>,
}

impl Builder {
    fn processors(&mut self) -> Processors {
        let steps = (0..self.rng.usize(..3)).map(|_| -> Box<dyn Processor> {
            Box::new(match self.rng.u8(..7) {
                0 | 1 => Step::Unarchive,
                2 | 3 => Step::Archive,
                4 | 5 => Step::Split,
                _ => Step::Filter(Arc::clone(&self.dropped)),
            })
        });
        Processors::new(steps.collect())
    }

    fn policy(&mut self) -> Policy {
        Policy { count: self.rng.usize(..6), processors: self.processors(), ..Policy::default() }
    }

    fn tree(&mut self, depth: usize) -> Result<(Box<dyn Output>, Duty)> {
        if depth == 0 {
            let written = Arc::default();
            let duty = Duty::Leaf(Arc::clone(&written));
            return Ok((
                Box::new(Flaky { seed: self.rng.u64(..), attempts: Mutex::default(), written }),
                duty,
            ));
        }
        let (site, kind) = (Site::default(), self.rng.u8(..8));
        let children = (0..if kind < 6 { 2 } else { 1 }).map(|_| self.tree(depth - 1));
        let (mut outputs, duties): (Vec<_>, Vec<_>) = children.collect::<Result<_>>()?;
        let needs_all = matches!(kind, 0 | 1 | 4);
        let tree = match kind {
            0..4 => {
                let patterns = [
                    Pattern::FanOutFailFast,
                    Pattern::SequentialFailFast,
                    Pattern::RoundRobin,
                    Pattern::Greedy,
                ];
                let (pattern, batching) = (patterns[usize::from(kind)], self.policy());
                broker::build(
                    broker::Settings { pattern, outputs, batching, interleaved: self.rng.bool() },
                    site,
                )?
            }
            4 => {
                let case = |output| switch::Case { check: None, output, r#continue: true };
                let (cases, interleaved) = (outputs.into_iter().map(case).collect(), self.rng.bool());
                switch::build(
                    switch::Settings { retry_until_success: false, strict_mode: true, cases, interleaved },
                    site,
                )?
            }
            5 => fallback::build(outputs, site)?,
            6 => {
                let zero = Duration::ZERO;
                let backoff = Backoff { initial_interval: zero, max_interval: zero, max_elapsed_time: zero };
                let settings =
                    retry::Settings { max_retries: self.rng.usize(..3), backoff, output: outputs.remove(0) };
                retry::build(settings, site)?
            }
            _ => reject_errored::build(outputs.remove(0), site)?,
        };
        Ok((
            output::processed(tree, self.processors()),
            if needs_all { Duty::All(duties) } else { Duty::Any(duties) },
        ))
    }
}

/// For each input message that was acknowledged, whether all its parts were handled by then.
type Verdicts = Arc<Mutex<Vec<bool>>>;

struct Source {
    rng: Rng,
    replays: bool,
    duty: Duty,
    verdicts: Verdicts,
}

impl Input for Source {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.replays);
        let parts: Vec<u8> = (0..(MESSAGES * PARTS) as u8).collect();
        for parts in parts.chunks(PARTS * self.rng.usize(1..10)) {
            let mut messages = Vec::new();
            for batch in parts.chunks(PARTS * self.rng.usize(1..4)) {
                chunk::push_batch(
                    &mut messages,
                    batch.chunks(PARTS).map(|parts| carrying(parts.iter().copied())),
                );
            }
            number_origins(&mut messages);
            let (sent, duty, verdicts) = (messages.clone(), self.duty.clone(), Arc::clone(&self.verdicts));
            let judge = move |refusals: &[Refusal]| {
                let batches: Vec<u32> = sent.iter().map(|message| message.batch).collect();
                for (message, _) in
                    sent.iter().zip(causes(&batches, refusals)).filter(|(_, cause)| cause.is_none())
                {
                    verdicts.lock().unwrap().push(message.content().iter().all(|part| duty.is_met(*part)));
                }
            };
            to.write(messages, context.ack(Trail::default(), judge));
        }
        Ok(())
    }
}

fn run(seed: u64, depth: usize, replays: bool) -> Result<Vec<bool>> {
    let mut builder = Builder { rng: Rng::with_seed(seed), dropped: Arc::default() };
    let (output, duty) = builder.tree(depth)?;
    let (duty, verdicts) =
        (Duty::Any(vec![duty, Duty::Leaf(Arc::clone(&builder.dropped))]), Verdicts::default());
    let source = Box::new(Source { rng: builder.rng.fork(), replays, duty, verdicts: Arc::clone(&verdicts) });
    let input = input::processed(builder.policy().after(source), builder.processors());
    let buffer = crate::buffer::none::build((), Site::default())?;
    let stream = Stream { input, buffer, processors: builder.processors(), strategy: Strategy::None, output };
    stream.run(&Context::new(builder.rng.usize(1..4)))?;
    Ok(std::mem::take(&mut verdicts.lock().unwrap()))
}

#[test]
fn nothing_is_acknowledged_before_it_is_written_or_dropped() {
    let mut acknowledged = 0;
    for seed in 0..500 {
        let verdicts = run(seed, seed as usize % 4, false).unwrap();
        assert!(!verdicts.contains(&false), "seed {seed}");
        acknowledged += verdicts.len();
    }
    assert!((1..500 * MESSAGES).contains(&acknowledged), "some messages pass and some are refused");
}

#[test]
fn with_replay_everything_is_acknowledged_in_the_end() {
    for seed in 0..40 {
        assert_eq!(run(seed, seed as usize % 2, true).unwrap(), [true; MESSAGES], "seed {seed}");
    }
}
