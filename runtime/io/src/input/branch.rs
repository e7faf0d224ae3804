//! Holds a broker's inputs back while an `inproc` loop is busy, except those that the loop runs through.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use pipesmith_core::Message;
use pipesmith_pipeline::{Ack, Output, Sink, Turn};

use crate::pipe::{self, Pipe};

/// For each broker's input from the outermost to this one, whether it reads a pipe.
#[derive(Clone, Default)]
pub(super) struct Branch(Vec<Arc<AtomicBool>>);

thread_local!(static CURRENT: RefCell<Branch> = RefCell::default());

impl Branch {
    pub fn of_this_thread() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// Makes this thread a new branch of this one, and gives what its input writes to.
    pub fn fork(&self, to: &Sink) -> Sink {
        let pipes = pipe::all();
        if pipes.is_empty() {
            return Arc::clone(to);
        }
        let reads_a_pipe = Arc::default();
        CURRENT.set(Self(self.0.iter().chain([&reads_a_pipe]).cloned().collect()));
        Arc::new(Yielding { to: Arc::clone(to), pipes, reads_a_pipe })
    }

    pub fn never_hold_back(&self) {
        self.0.iter().for_each(|reads_a_pipe| reads_a_pipe.store(true, SeqCst));
    }
}

struct Yielding {
    to: Sink,
    pipes: Vec<Arc<Pipe>>,
    reads_a_pipe: Arc<AtomicBool>,
}

impl Output for Yielding {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.write_in_turn(messages, ack, Turn::default());
    }

    fn write_in_turn(&self, messages: Vec<Message>, ack: Ack, turn: Turn) {
        for pipe in &self.pipes {
            // In this order, since a reader marks its branches first.
            if pipe.has_reader() && !self.reads_a_pipe.load(SeqCst) {
                pipe.wait_while_busy();
            }
        }
        self.to.write_in_turn(messages, ack, turn);
    }

    fn may_ask_again(&self) -> bool {
        self.to.may_ask_again()
    }

    fn drain(&self) {
        self.to.drain();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    use pipesmith_core::{Bytes, Result, Site};
    use pipesmith_pipeline::{Context, Input};

    use super::*;
    use crate::batching::Policy;
    use crate::input::{broker, inproc};

    const CHUNKS: usize = 2000;
    const CHUNK_BYTES: usize = 1 << 20;
    const ROUNDS: u8 = 5;

    /// Its count is of the chunks that are read and not yet settled.
    struct Source(Arc<AtomicUsize>, mpsc::Sender<usize>);

    impl Input for Source {
        fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
            let content = Bytes::from(vec![0; CHUNK_BYTES]);
            for _ in 0..CHUNKS {
                let (unsettled, settle) = (Arc::clone(&self.0), self.1.clone());
                unsettled.fetch_add(1, SeqCst);
                context.send_then(&**to, vec![Message::new(content.clone())], move |is_written| {
                    assert!(is_written);
                    settle.send(unsettled.fetch_sub(1, SeqCst)).unwrap();
                });
            }
            Ok(())
        }
    }

    /// Sends each chunk round the loop, with one more empty message each time.
    struct Again(Box<dyn Output>);

    impl Output for Again {
        fn write(&self, mut messages: Vec<Message>, ack: Ack) {
            messages.push(Message::new(""));
            if messages.len() > ROUNDS.into() { ack.done() } else { self.0.write(messages, ack) }
        }
    }

    fn brokered(inputs: Vec<Box<dyn Input>>) -> Box<dyn Input> {
        broker::build(broker::Settings { inputs, batching: Policy::default() }, Site::default()).unwrap()
    }

    #[test]
    fn a_loop_holds_the_other_inputs_back_and_never_itself() {
        let (settle, settled) = mpsc::channel();
        let unsettled = Arc::default();
        let source = || Box::new(Source(Arc::clone(&unsettled), settle.clone()));
        let reader = inproc::build("again".into(), Site::default()).unwrap();
        // So that the sources can't run ahead before the reader's thread starts.
        drop(pipe::named("again".into()).read());
        let mut input = brokered(vec![source(), brokered(vec![source(), reader])]);
        let writer = crate::output::inproc::build("again".into(), Site::default()).unwrap();
        let (to, context): (Sink, _) = (Arc::new(Again(writer)), Context::new(1));
        let stop = context.stop().clone();
        let running = thread::spawn(move || input.run(&to, &context));

        for _ in 0..2 * CHUNKS {
            let in_the_loop = settled.recv_timeout(Duration::from_secs(60)).unwrap();
            assert!(in_the_loop * CHUNK_BYTES <= 2 * pipe::BUSY_BYTES, "{in_the_loop} chunks");
        }
        stop.request();
        running.join().unwrap().unwrap();
    }
}
