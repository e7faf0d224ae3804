//! What ends a batch, and outputs that are written again by whoever hears of their outcome.

use std::sync::{Mutex, mpsc};
use std::thread;

use pipesmith_core::Error;
use pipesmith_pipeline::{Cause, handover, retry};

use super::*;
use crate::output::broker::{self, Pattern};
use crate::output::{fallback, resource};

/// Only a deadlock takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Notes each message, and settles before it returns.
#[derive(Default)]
struct Noting {
    /// It refuses a message that it has seen this many times before.
    refuses_after: Option<usize>,
    seen: Mutex<Vec<u8>>,
}

impl Output for Noting {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        for message in messages {
            let mut seen = self.seen.lock().unwrap();
            let times_seen = || seen.iter().filter(|&&byte| byte == message.content()[0]).count();
            if self.refuses_after.is_some_and(|times| times == times_seen()) {
                ack.refuse(message.origin, Cause::Transient(Error::new("not yet")));
            }
            seen.push(message.content()[0]);
        }
        ack.done();
    }
}

/// Settles on a thread of its own, as a network's output does.
struct Remote(mpsc::SyncSender<Ack>);

impl Remote {
    fn start() -> Self {
        let (send, received) = mpsc::sync_channel(1);
        thread::spawn(move || {
            handover::this_thread_makes_room();
            received.into_iter().for_each(Ack::done);
        });
        Self(send)
    }
}

impl Output for Remote {
    fn write(&self, _: Vec<Message>, ack: Ack) {
        self.0.send(ack).unwrap();
    }
}

/// Writes each byte as a chunk of its own, drains, and waits until all are taken.
fn write_all(output: Box<dyn Output>, bytes: Vec<u8>) {
    let (settle, settled) = mpsc::channel();
    let count = bytes.len();
    thread::spawn(move || {
        for byte in bytes {
            let settle = settle.clone();
            let ack = Ack::new(Trail::default(), move |refusals| settle.send(refusals).unwrap());
            output.write(vec![Message::new(vec![byte])], ack);
        }
        output.drain();
    });
    assert!((0..count).all(|_| settled.recv_timeout(PATIENCE).unwrap().is_empty()));
}

fn in_pairs_named_twice(output: Sink) -> Vec<Box<dyn Output>> {
    named_twice(Policy { count: 2, ..Policy::default() }.before(output).unwrap())
}

/// Batches end on the writer's thread and on the period's.
fn hurried(output: Sink) -> Sink {
    Policy { count: 2, period: Some(Duration::from_micros(20)), ..Policy::default() }.before(output).unwrap()
}

fn named_twice(shared: Sink) -> Vec<Box<dyn Output>> {
    [(); 2].map(|()| resource::build(Arc::clone(&shared), Site::default()).unwrap()).into()
}

fn in_sequence(outputs: Vec<Box<dyn Output>>) -> Box<dyn Output> {
    brokered(Pattern::Sequential, outputs)
}

fn brokered(pattern: Pattern, outputs: Vec<Box<dyn Output>>) -> Box<dyn Output> {
    let batching = Policy::default();
    broker::build(broker::Settings { pattern, outputs, batching, interleaved: false }, Site::default())
        .unwrap()
}

/// How many batches each mechanism has ended after `write`.
fn created(path: &'static str, policy: Policy, write: impl FnOnce(Sink)) -> [i64; 4] {
    Detail::Metrics.ask_for();
    let site = Site { name: "", label: "web", path };
    write(owner::within(Some(site), || policy.before(Arc::new(Noting::default()))).unwrap());
    let meter = |name| Meter::of(Role::Batching(name), &format!("{path}.batching"), "web");
    ["count", "size", "period", "check"].map(|name| meter(name).get(Measure::BatchesSent))
}

#[test]
fn a_batch_is_counted_by_what_ended_it_but_not_at_the_end_of_input() {
    let five = |output: Sink| write_all(Box::new(output), b"abcde".into());
    assert_eq!(created("both", Policy { count: 2, byte_size: 2, ..Policy::default() }, five), [2, 0, 0, 0]);
    assert_eq!(created("size", Policy { byte_size: 3, ..Policy::default() }, five), [0, 1, 0, 0]);

    let one_until_settled = |output: Sink| {
        let (settle, settled) = mpsc::channel();
        output.write(vec![Message::new("a")], Ack::new(Trail::default(), move |_| settle.send(()).unwrap()));
        settled.recv_timeout(PATIENCE).unwrap();
        output.drain();
    };
    let timed = Policy { period: Some(Duration::from_millis(1)), ..Policy::default() };
    assert_eq!(created("timed", timed, one_until_settled), [0, 0, 1, 0]);
}

/// Each write tells that it has begun, and lasts until it is let go.
struct HeldUp(mpsc::Sender<()>, Mutex<mpsc::Receiver<()>>);

impl Output for HeldUp {
    fn write(&self, _: Vec<Message>, ack: Ack) {
        _ = self.0.send(());
        _ = self.1.lock().unwrap().recv();
        ack.done();
    }
}

#[test]
fn a_batch_does_not_grow_while_the_period_before_it_is_held_up() {
    let ((begin, begun), (let_go, held_up)) = (mpsc::channel(), mpsc::channel());
    let policy = Policy { period: Some(Duration::from_millis(1)), ..Policy::default() };
    let output = policy.before(Arc::new(HeldUp(begin, Mutex::new(held_up)))).unwrap();
    let write = || output.write(vec![Message::new("a")], Ack::new(Trail::default(), drop));
    thread::scope(|scope| {
        scope.spawn(write);
        begun.recv_timeout(PATIENCE).unwrap();
        let next = scope.spawn(write);
        // Time for it to return, if it wrongly can.
        thread::sleep(Duration::from_millis(50));
        let has_returned = next.is_finished();
        drop(let_go);
        assert!(!has_returned);
    });
    output.drain();
}

#[test]
fn a_fallback_may_name_one_batching_output_twice() {
    let output = Arc::new(Noting { refuses_after: Some(0), ..Noting::default() });
    let tiers = in_pairs_named_twice(output.clone());
    write_all(fallback::build(tiers, Site::default()).unwrap(), b"abcde".into());
    assert_eq!(*output.seen.lock().unwrap(), b"ababcdcdee");
}

#[test]
fn a_sequence_may_name_one_batching_output_twice() {
    let output = Arc::new(Noting::default());
    write_all(in_sequence(in_pairs_named_twice(output.clone())), b"abcde".into());
    assert_eq!(*output.seen.lock().unwrap(), b"ababcdcdee");
}

#[test]
fn a_sequence_may_retry_the_batching_output_that_it_names_twice() {
    let output = Arc::new(Noting { refuses_after: Some(1), ..Noting::default() });
    write_all(in_sequence(in_pairs_named_twice(output.clone())), b"abcd".into());
    let mut seen = output.seen.lock().unwrap();
    seen.sort_unstable();
    assert_eq!(*seen, b"aaabbbcccddd");
}

#[test]
fn a_sequence_may_name_one_retrying_output_twice() {
    let output = Arc::new(Noting { refuses_after: Some(0), ..Noting::default() });
    let policy = retry::Policy { immediate_retries: 1, ..retry::Policy::UNTIL_SUCCESS };
    write_all(in_sequence(named_twice(retry::retrying(output.clone(), policy))), b"ab".into());
    assert_eq!(*output.seen.lock().unwrap(), b"aaabbb");
}

#[test]
fn a_sequence_may_name_twice_an_output_that_batches_by_period() {
    let output = Arc::new(Noting::default());
    write_all(in_sequence(named_twice(hurried(output.clone()))), vec![0; 5000]);
    assert_eq!(output.seen.lock().unwrap().len(), 10_000);
}

#[test]
fn two_sequences_may_name_batching_outputs_in_opposite_orders() {
    let output = Arc::new(Noting::default());
    let [a, b] = [(); 2].map(|()| hurried(output.clone()));
    let named = |shared: &Sink| resource::build(Arc::clone(shared), Site::default()).unwrap();
    let sequences = [[&a, &b], [&b, &a]].map(|order| in_sequence(order.map(named).into()));
    let either = brokered(Pattern::RoundRobin, sequences.into());
    write_all(either, vec![0; 20_000]);
    assert_eq!(output.seen.lock().unwrap().len(), 40_000);
}

#[test]
fn a_batching_sequence_may_name_the_output_that_came_before_it() {
    let firsts: [fn() -> Sink; 2] = [|| Arc::new(Noting::default()), || Arc::new(Remote::start())];
    for first in firsts {
        let output = Arc::new(Noting::default());
        let [before, within] = named_twice(hurried(output.clone())).try_into().ok().unwrap();
        let inner = hurried(in_sequence(vec![Box::new(first()), within]).into());
        write_all(in_sequence(vec![before, Box::new(inner)]), vec![0; 10_000]);
        assert_eq!(output.seen.lock().unwrap().len(), 20_000);
    }
}

#[test]
fn the_next_in_a_sequence_gets_batches_in_order_whichever_thread_ends_them() {
    let (first, next) = (hurried(Arc::new(Noting::default())), Arc::new(Noting::default()));
    let bytes: Vec<u8> = (0..=u8::MAX).cycle().take(5000).collect();
    write_all(in_sequence(vec![Box::new(first), Box::new(next.clone() as Sink)]), bytes.clone());
    assert_eq!(*next.seen.lock().unwrap(), bytes);
}
