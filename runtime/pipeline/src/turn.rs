//! Lets several threads read one source in turn, so that each processes the chunk that it read.
//!
//! Handing a chunk to another thread moves all its bytes between two cores' caches, which can take
//! a quarter of the time of a light mapping.
//!
//! A turn is the lock on the source. It travels with the chunk, and a stage passes it once the chunk's
//! place in the order is fixed. Only that starts another reader, so without a stage one thread reads all.

use std::sync::Mutex;
use std::thread::{self, Scope};

use pipesmith_core::{Message, Result};
use pipesmith_host::{lock, spawn_scoped};

/// Threads start and end with their source, so a shorter one is better served by the stage's own.
const CHUNKS_BEFORE_TURNS: usize = 8;

/// Adds a source's next messages to a chunk, and tells whether there may be more.
pub type NextChunk<'a> = dyn FnMut(&mut Vec<Message>) -> Result<bool> + Send + 'a;

/// Sends a chunk on, through [`crate::Output::write_in_turn`].
pub type Deliver<'a> = dyn Fn(Vec<Message>, Turn) + Sync + 'a;

/// Holds back a source's next chunk until it is passed or dropped. The default holds nothing back.
#[derive(Default)]
pub struct Turn<'a>(Option<Box<dyn FnOnce() + 'a>>);

impl Turn<'_> {
    pub(crate) fn can_pass(&self) -> bool {
        self.0.is_some()
    }

    /// Lets another thread read on, once this chunk's place in the order is fixed.
    pub(crate) fn pass(self) {
        if let Some(pass) = self.0 {
            pass();
        }
    }
}

/// Reads a source to its end, on up to `threads` threads. What came before an error is delivered too.
pub fn read_in_turns(threads: usize, next: &mut NextChunk, deliver: &Deliver) -> Result<()> {
    let source = Mutex::new(Source { next, chunks: 0, readers: 1, outcome: None });
    let readers = Readers { source, threads, deliver };
    thread::scope(|scope| readers.read(scope));
    lock(&readers.source).outcome.take().unwrap_or(Ok(()))
}

struct Readers<'a> {
    source: Mutex<Source<'a>>,
    threads: usize,
    deliver: &'a Deliver<'a>,
}

struct Source<'a> {
    next: &'a mut NextChunk<'a>,
    chunks: usize,
    readers: usize,
    /// Present once the source has ended.
    outcome: Option<Result<()>>,
}

impl Readers<'_> {
    fn read<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        loop {
            let (mut source, mut chunk) = (lock(&self.source), Vec::new());
            if source.outcome.is_some() {
                return;
            }
            match (source.next)(&mut chunk) {
                Ok(true) => {}
                end => source.outcome = Some(end.map(drop)),
            }
            if chunk.is_empty() {
                continue;
            }
            source.chunks += 1;
            if self.threads == 1 || source.chunks <= CHUNKS_BEFORE_TURNS {
                (self.deliver)(chunk, Turn::default());
                continue;
            }
            let pass = move || {
                if source.readers < self.threads {
                    source.readers += 1;
                    self.add_reader(scope);
                }
                drop(source);
            };
            (self.deliver)(chunk, Turn(Some(Box::new(pass))));
        }
    }

    /// A thread that can't be had leaves more turns to the others.
    fn add_reader<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        _ = spawn_scoped(scope, "reader", move || self.read(scope));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::{Arc, Barrier, mpsc};
    use std::thread::ThreadId;
    use std::time::Duration;

    use pipesmith_core::bail;

    use super::*;
    use crate::stage::Stage;
    use crate::{Ack, Batch, Context, Monitor, Output, Processor, Processors};

    const CHUNKS: usize = 200;
    /// Enough for a stage to pass the turn.
    const LEAST_BYTES: usize = 32 << 10;

    #[derive(Default)]
    struct Seen(Mutex<Vec<usize>>);

    impl Output for Seen {
        fn write(&self, messages: Vec<Message>, ack: Ack) {
            lock(&self.0).push(number(&messages[0]));
            ack.done();
        }
    }

    /// Holds up the first chunks that are read in turns, until as many are being processed at once.
    struct Meeting(Barrier, usize);

    impl Processor for Meeting {
        fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
            if (CHUNKS_BEFORE_TURNS..CHUNKS_BEFORE_TURNS + self.1).contains(&number(&batch[0])) {
                self.0.wait();
            }
            out.push(batch);
        }
    }

    /// Its length tells its number.
    fn numbered(number: usize) -> Message {
        Message::new(vec![0; LEAST_BYTES + number])
    }

    fn number(message: &Message) -> usize {
        message.content().len() - LEAST_BYTES
    }

    /// Reads a source that ends in an error, and gives the threads that read it.
    fn read(threads: usize, to: &dyn Output) -> HashSet<ThreadId> {
        let (context, mut numbers, mut readers) = (Context::new(threads), 0..CHUNKS, HashSet::new());
        let mut next = |chunk: &mut Vec<Message>| {
            readers.insert(thread::current().id());
            chunk.extend(numbers.next().map(numbered));
            if numbers.is_empty() {
                bail!("torn");
            }
            Ok(true)
        };
        let outcome =
            read_in_turns(threads, &mut next, &|chunk, turn| context.send_in_turn(to, chunk, turn, drop));
        assert_eq!(outcome.unwrap_err().to_string(), "torn");
        context.wait_until_settled();
        readers
    }

    fn assert_in_order(seen: &Seen) {
        assert!(lock(&seen.0).iter().copied().eq(0..CHUNKS));
    }

    #[test]
    fn readers_process_side_by_side_and_keep_the_order() {
        for threads in [1, 2, 4] {
            let seen = Arc::new(Seen::default());
            let processors = Processors::new(vec![Box::new(Meeting(Barrier::new(threads), threads))]);
            let stage = Stage::new(Arc::new(processors), threads, seen.clone());
            assert_eq!(read(threads, &stage).len(), threads);
            assert_in_order(&seen);
        }
    }

    /// Holds up the chunks 0 and 2 until both are being processed.
    struct AroundTheMiddle(Barrier);

    impl Processor for AroundTheMiddle {
        fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
            match number(&batch[0]) {
                // Time for the last reader to start waiting. The outcome is the same if it hasn't.
                1 => thread::sleep(Duration::from_millis(20)),
                _ => _ = self.0.wait(),
            }
            out.push(batch);
        }
    }

    #[test]
    fn a_chunk_that_is_finished_early_frees_its_thread_for_a_waiting_reader() {
        let (seen, context) = (Arc::new(Seen::default()), Context::new(2));
        let processors = Processors::new(vec![Box::new(AroundTheMiddle(Barrier::new(2)))]);
        let stage = Stage::new(Arc::new(processors), 2, seen.clone());
        thread::scope(|scope| {
            for number in 0..3 {
                let ((pass, passed), stage, context) = (mpsc::channel(), &stage, &context);
                scope.spawn(move || {
                    let turn = Turn(Some(Box::new(move || pass.send(()).unwrap())));
                    context.send_in_turn(stage, vec![numbered(number)], turn, drop);
                });
                passed.recv().unwrap();
            }
        });
        assert_eq!(*lock(&seen.0), [0, 1, 2]);
    }

    const HELD_UP: usize = CHUNKS / 2;

    /// Holds up one chunk, and tells the highest number that was processed meanwhile.
    struct Overtaken(Monitor<usize>, mpsc::Sender<usize>);

    impl Processor for Overtaken {
        fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
            if number(&batch[0]) == HELD_UP {
                drop(self.0.wait_until(|highest| *highest >= HELD_UP + 3));
                // Time for the other reader to go on, if it wrongly can.
                thread::sleep(Duration::from_millis(20));
                self.1.send(*self.0.lock()).unwrap();
            } else {
                let mut highest = self.0.lock();
                *highest = number(&batch[0]).max(*highest);
                self.0.notify();
            }
            out.push(batch);
        }
    }

    #[test]
    fn readers_keep_to_two_chunks_for_each_thread_while_one_is_held_up() {
        let (seen, (tell, told)) = (Arc::new(Seen::default()), mpsc::channel());
        let processors = Processors::new(vec![Box::new(Overtaken(Monitor::default(), tell))]);
        read(2, &Stage::new(Arc::new(processors), 2, seen.clone()));
        assert_eq!(told.recv().unwrap(), HELD_UP + 3);
        assert_in_order(&seen);
    }

    #[test]
    fn an_output_that_keeps_the_turn_is_written_by_one_thread() {
        let seen = Seen::default();
        assert_eq!(read(4, &seen), HashSet::from([thread::current().id()]));
        assert_in_order(&seen);
    }
}
