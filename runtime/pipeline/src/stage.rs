//! Runs processors on several threads, and keeps the order of their input.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use pipesmith_core::{Concurrency, Message, Result};

use crate::chunk::{self, MAX_MESSAGES};
use crate::output::forward;
use crate::{Ack, Monitor, Output, Processors, Sink, Turn, reply};

/// One job at work and one waiting keep a thread busy.
const JOBS_PER_THREAD: usize = 2;
/// No job is let in while this much is in flight.
const MAX_BYTES: usize = 32 << 20;
/// Less than this is quicker to process than to hand to another thread.
const HAND_OFF_BYTES: usize = 16 << 10;
/// How long results may wait for the rest of their job, where steps can be slow.
const JOB_TIME: Duration = Duration::from_millis(5);

pub(crate) struct Stage(Arc<Shared>);

struct Shared {
    processors: Arc<Processors>,
    threads: usize,
    to: Sink,
    /// Whether a step sleeps or uses the network, so that every batch is a job of its own.
    waits: bool,
    /// Whether whoever has to wait for the stage takes a job instead, as one of its threads. Threads then
    /// seldom sleep, and no more of them want a core than were asked for.
    callers_help: bool,
    /// How many batches make a job.
    job_batches: AtomicUsize,
    queue: Monitor<Queue>,
    progress: Monitor<Progress>,
    /// The ticket that may enter the ordered steps.
    serving: Monitor<u64>,
}

struct Job {
    ticket: u64,
    bytes: usize,
    messages: Vec<Message>,
    ack: Ack,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<Job>,
    workers: usize,
    closed: bool,
}

#[derive(Default)]
struct Progress {
    admitted: u64,
    written: u64,
    bytes: usize,
    /// Jobs that wait for earlier ones to be written.
    finished: BTreeMap<u64, Job>,
}

impl Stage {
    pub(crate) fn new(processors: Arc<Processors>, threads: usize, to: Sink) -> Self {
        let waits = processors.iter().any(|step| step.concurrency() == Concurrency::Waits);
        let only_computes = processors.concurrency() == Concurrency::Parallel;
        let job_batches = if only_computes { usize::MAX } else { 1 };
        Self(Arc::new(Shared {
            processors,
            threads,
            to,
            waits,
            callers_help: only_computes,
            job_batches: AtomicUsize::new(job_batches),
            queue: Monitor::default(),
            progress: Monitor::default(),
            serving: Monitor::default(),
        }))
    }

    /// Waits until every chunk given so far has been passed on.
    pub(crate) fn wait_until_idle(&self) {
        let admitted = self.0.progress.lock().admitted;
        drop(self.0.wait_until(|progress| progress.written >= admitted));
    }

    fn submit(&self, messages: Vec<Message>, ack: Ack) {
        let shared = &self.0;
        let alone = shared.threads == 1;
        let bytes = if alone { 0 } else { chunk::weight(&messages) };
        // A caller that helps submits nothing meanwhile, so more jobs must be waiting.
        let depth = if shared.callers_help { 2 * JOBS_PER_THREAD } else { JOBS_PER_THREAD };
        let mut progress = shared.wait_until(|progress| shared.has_room(progress, depth));
        let job = progress.admit(messages, bytes, ack);
        if alone || (progress.jobs() == 1 && !shared.waits && bytes < HAND_OFF_BYTES) {
            drop(progress);
            return shared.run(job);
        }
        // Queued before `progress` is released, so that jobs are taken in the order of their tickets.
        let mut queue = shared.queue.lock();
        let wanted = progress.jobs().min(shared.threads - usize::from(shared.callers_help));
        drop(progress);
        if queue.workers < wanted {
            let shared = Arc::clone(shared);
            queue.workers += usize::from(pipesmith_host::spawn("processors", move || shared.work()).is_ok());
        }
        if queue.workers == 0 {
            drop(queue);
            return shared.run(job);
        }
        queue.jobs.push_back(job);
        drop(queue);
        shared.queue.notify();
    }
}

impl Output for Stage {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        if self.0.job_batches.load(Relaxed) >= messages.len() {
            return self.submit(messages, ack);
        }
        let mut rest = messages.into_iter();
        while rest.len() > 0 {
            let batches = chunk::batches(rest.as_slice()).take(self.0.job_batches.load(Relaxed));
            let length = batches.map(<[Message]>::len).sum();
            self.submit(rest.by_ref().take(length).collect(), ack.share());
        }
        ack.done();
    }

    /// The reader processes its own chunk. It passes the turn only once the job has its ticket, which fixes
    /// the order. A chunk that is small, or that has to be divided, goes the usual way with the turn held.
    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        let shared = &self.0;
        let bytes = if shared.callers_help && turn.can_pass() { chunk::weight(&messages) } else { 0 };
        if bytes < HAND_OFF_BYTES {
            return self.write(messages, ack);
        }
        // Several sources may each have readers, and together they keep to the stage's threads.
        let may_start = |progress: &Progress| {
            shared.has_room(progress, JOBS_PER_THREAD) && progress.unfinished() < shared.threads
        };
        let job = shared.wait_until(may_start).admit(messages, bytes, ack);
        turn.pass();
        shared.run(job);
    }

    fn may_ask_again(&self) -> bool {
        self.0.to.may_ask_again()
    }

    fn drain(&self) {
        self.wait_until_idle();
        self.0.to.drain();
    }

    fn close(&self) -> Result<()> {
        self.0.processors.close();
        self.0.to.close()
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.0.queue.lock().closed = true;
        self.0.queue.notify();
    }
}

impl Shared {
    fn has_room(&self, progress: &Progress, jobs_per_thread: usize) -> bool {
        let max_jobs = if self.threads == 1 { 1 } else { self.threads * jobs_per_thread };
        progress.jobs() < max_jobs && progress.bytes < MAX_BYTES
    }

    /// Meanwhile a caller that helps takes jobs from the queue.
    fn wait_until(&self, ready: impl Fn(&Progress) -> bool) -> MutexGuard<'_, Progress> {
        while self.callers_help && !ready(&self.progress.lock()) {
            let Some(job) = self.queue.lock().jobs.pop_front() else { break };
            self.run(job);
        }
        self.progress.wait_until(ready)
    }

    fn work(&self) {
        let next = || self.queue.wait_until(|queue| queue.closed || !queue.jobs.is_empty()).jobs.pop_front();
        while let Some(job) = next() {
            self.run(job);
        }
    }

    fn run(&self, mut job: Job) {
        reply::within(job.ack.trail.replies.clone(), || {
            self.processors.run_before_ordered(&mut job.messages);
            if self.processors.has_ordered_steps() {
                self.run_ordered(job.ticket, &mut job.messages);
            }
            self.processors.run_after_ordered(&mut job.messages);
        });
        let mut progress = self.progress.lock();
        if self.callers_help && job.ticket != progress.written {
            // It can't be written yet, but its thread is free, which a reader may be waiting for.
            self.progress.notify();
        }
        progress.finished.insert(job.ticket, job);
        self.write_finished(progress);
    }

    fn run_ordered(&self, ticket: u64, messages: &mut Vec<Message>) {
        drop(self.serving.wait_until(|serving| *serving == ticket));
        let (started, count) = (Instant::now(), chunk::batches(messages).count());
        self.processors.run_ordered(messages);
        // Ordered steps may hide slow ones, so jobs grow only while they prove quick.
        let size = self.job_batches.load(Relaxed);
        if started.elapsed() > JOB_TIME {
            self.job_batches.store((count / 2).max(1), Relaxed);
        } else if !self.waits && count > 0 {
            self.job_batches.store((size * 2).min(MAX_MESSAGES), Relaxed);
        }
        *self.serving.lock() += 1;
        self.serving.notify();
    }

    /// Whoever finds the next job in order writes it, so no thread waits for an earlier job.
    fn write_finished<'a>(&'a self, mut progress: MutexGuard<'a, Progress>) {
        while let Some(job) = progress.take_next() {
            drop(progress);
            forward(&*self.to, job.messages, job.ack);
            progress = self.progress.lock();
            progress.written += 1;
            progress.bytes -= job.bytes;
            self.progress.notify();
        }
    }
}

impl Progress {
    /// Admitted, and not yet written.
    fn jobs(&self) -> usize {
        (self.admitted - self.written) as usize
    }

    /// The jobs that need a thread: all but those that wait for earlier ones.
    fn unfinished(&self) -> usize {
        self.jobs() - self.finished.len()
    }

    fn admit(&mut self, messages: Vec<Message>, bytes: usize, ack: Ack) -> Job {
        let ticket = self.admitted;
        self.admitted += 1;
        self.bytes += bytes;
        Job { ticket, bytes, messages, ack }
    }

    fn take_next(&mut self) -> Option<Job> {
        self.finished.remove(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};

    use super::*;
    use crate::{Batch, Context, Processor};

    struct Step<F>(Concurrency, F);

    impl<F: Fn(&Message) + Send + Sync> Processor for Step<F> {
        fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
            batch.iter().for_each(&self.1);
            out.push(batch);
        }

        fn concurrency(&self) -> Concurrency {
            self.0
        }
    }

    #[derive(Default)]
    struct Seen(Mutex<Vec<usize>>);

    impl Seen {
        fn note(&self, message: &Message) {
            self.0.lock().unwrap().push(str::from_utf8(message.content()).unwrap().parse().unwrap());
        }
    }

    impl Output for Seen {
        fn write(&self, messages: Vec<Message>, ack: Ack) {
            messages.iter().for_each(|message| self.note(message));
            ack.done();
        }
    }

    /// Sends the numbers below `count` through the steps, and expects them to leave in order.
    fn run(steps: Vec<Box<dyn Processor>>, threads: usize, count: usize) {
        let (seen, context) = (Arc::new(Seen::default()), Context::new(threads));
        let stage = Stage::new(Arc::new(Processors::new(steps)), threads, seen.clone());
        let numbers: Vec<usize> = (0..count).collect();
        for numbers in numbers.chunks(500) {
            let mut messages = Vec::new();
            numbers
                .iter()
                .for_each(|number| chunk::push_batch(&mut messages, [Message::new(number.to_string())]));
            context.send(&stage, messages);
        }
        context.wait_until_settled();
        assert_eq!(*seen.0.lock().unwrap(), numbers);
    }

    #[test]
    fn each_batch_leaves_the_ordered_steps_before_the_next_enters() {
        for threads in [1, 4] {
            let seen = Arc::new(Seen::default());
            let ordered = || {
                let seen = Arc::clone(&seen);
                Box::new(Step(Concurrency::Ordered, move |message: &Message| seen.note(message)))
            };
            let parallel = || Box::new(Step(Concurrency::Parallel, |_: &Message| std::thread::yield_now()));
            run(vec![parallel(), ordered(), parallel(), ordered(), parallel()], threads, 2000);
            assert!(seen.0.lock().unwrap().iter().copied().eq((0..2000).flat_map(|number| [number; 2])));
        }
    }

    #[test]
    fn parallel_chunks_keep_their_order() {
        run(vec![Box::new(Step(Concurrency::Parallel, |_: &Message| ()))], 4, 20_000);
    }

    #[test]
    fn waiting_batches_of_one_chunk_overlap() {
        let meeting = Barrier::new(3);
        run(vec![Box::new(Step(Concurrency::Waits, move |_: &Message| _ = meeting.wait()))], 3, 3);
    }
}
