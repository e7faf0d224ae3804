//! `inproc` loops beside other inputs.

use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use pipesmith_core::{Bytes, Result, Site};
use pipesmith_host::lock;
use pipesmith_pipeline::Input;

use super::*;
use crate::batching::Policy;
use crate::input::{broker, inproc};

/// Only a deadlock takes this long.
const PATIENCE: Duration = Duration::from_secs(60);
const CHUNK_BYTES: usize = 1 << 20;
const BUSY_CHUNKS: usize = pipe::BUSY_BYTES / CHUNK_BYTES;

/// Pipes belong to the process, so one test's would hold another's inputs back.
static ALONE: Mutex<()> = Mutex::new(());

fn heavy() -> Vec<Message> {
    static CONTENT: [u8; CHUNK_BYTES] = [0; CHUNK_BYTES];
    vec![Message::new(Bytes::from_static(&CONTENT))]
}

/// As each chunk is settled, it tells how many were unsettled.
#[derive(Clone)]
struct Source {
    chunks: usize,
    unsettled: Arc<AtomicUsize>,
    settle: mpsc::Sender<usize>,
}

impl Input for Source {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        for _ in 0..self.chunks {
            let Self { unsettled, settle, .. } = self.clone();
            unsettled.fetch_add(1, SeqCst);
            context.send_then(&**to, heavy(), move |is_written| {
                assert!(is_written);
                settle.send(unsettled.fetch_sub(1, SeqCst)).unwrap();
            });
        }
        Ok(())
    }
}

/// Sends each chunk round the loop, with one more empty message each time, until it has five.
struct Again(Sink);

impl Output for Again {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        messages.push(Message::new(""));
        if messages.len() == 5 { ack.done() } else { self.0.write(messages, ack) }
    }
}

fn brokered(inputs: Vec<Box<dyn Input>>) -> Box<dyn Input> {
    broker::build(broker::Settings { inputs, batching: Policy::default() }, Site::default()).unwrap()
}

/// The pipe counts as read from the start, so that no source runs ahead of the reader's thread.
fn ends_of(name: &str) -> (Box<dyn Input>, Sink) {
    let reader = inproc::build(name.into(), Site::default()).unwrap();
    drop(pipe::named(name.into()).read());
    (reader, crate::output::inproc::build(name.into(), Site::default()).unwrap().into())
}

#[test]
fn a_loop_holds_the_other_inputs_back_and_never_itself() {
    let _alone = lock(&ALONE);
    let ((settle, settled), (reader, writer)) = (mpsc::channel(), ends_of("again"));
    let source = Box::new(Source { chunks: 2000, unsettled: Arc::default(), settle });
    let mut input = brokered(vec![source.clone(), brokered(vec![source, reader])]);
    let (to, context): (Sink, _) = (Arc::new(Again(writer)), Context::new(1));
    let stop = context.stop().clone();
    let running = thread::spawn(move || input.run(&to, &context));

    for _ in 0..4000 {
        let in_the_loop = settled.recv_timeout(PATIENCE).unwrap();
        assert!(in_the_loop <= 2 * BUSY_CHUNKS, "{in_the_loop} chunks");
    }
    stop.request();
    running.join().unwrap().unwrap();
}

#[test]
fn a_pipe_may_use_the_room_in_the_buffer_before_it_holds_an_input_back() {
    let _alone = lock(&ALONE);
    let ((settle, _settled), (_, writer)) = (mpsc::channel(), ends_of("slow"));
    let (context, unsettled) = (Context::new(1), Arc::<AtomicUsize>::default());
    context.measure_buffer_with(|| 2 * pipe::BUSY_BYTES);
    let chunks = 3 * BUSY_CHUNKS + 1;
    let mut input = brokered(vec![Box::new(Source { chunks, unsettled: Arc::clone(&unsettled), settle })]);
    let running = thread::spawn(move || input.run(&writer, &context));

    while !is_any_held_back() && !running.is_finished() {
        thread::yield_now();
    }
    assert_eq!((is_any_held_back(), unsettled.load(SeqCst)), (true, chunks));
    pipe::named("slow".into()).read().take(chunks).for_each(|(_, ack)| ack.done());
    running.join().unwrap().unwrap();
    assert!(!is_any_held_back());
}
