//! Each partition's messages, from being fetched to being acknowledged. A partition that must wait
//! holds up no other.

use std::collections::VecDeque;
use std::slice;

use pipesmith_connector::MAX_CHUNK_BYTES;
use pipesmith_core::{Error, Message};
use pipesmith_pipeline::chunk::{self, MAX_MESSAGES};

use super::checkpoint::Checkpoint;

/// Fetching waits while this much is waiting in partitions that are not paused.
const MAX_BACKLOG_BYTES: usize = 4 << 20;
/// Every partition is paused while this much is waiting in all.
const MAX_WAITING_BYTES: usize = 24 << 20;
/// Nothing is sent while this much is unacknowledged. It is as much as an output's batch may hold.
const MAX_FLYING_BYTES: usize = 256 << 20;

/// How much of one partition may be unacknowledged.
#[derive(Clone, Copy)]
pub enum Window {
    /// This many messages, each a batch of its own.
    Messages(usize),
    /// One batch, of at most this many bytes unless it is a single message.
    Batch(usize),
}

#[derive(Default)]
pub struct Lanes {
    /// It only grows, so an index stays valid.
    pub all: Vec<Lane>,
    pub flying_bytes: usize,
    /// Why nothing more can be read.
    pub failure: Option<Error>,
    pub closing: bool,
    last_taken: usize,
}

#[derive(Default)]
pub struct Lane {
    pub topic: String,
    pub partition: i32,
    pub checkpoint: Checkpoint,
    /// How many messages are past `batching` and unacknowledged.
    pub flying: usize,
    pub assigned: bool,
    pub paused: bool,
    /// Each with its offset.
    waiting: VecDeque<(i64, Message)>,
    waiting_bytes: usize,
}

pub struct Chunk {
    pub lane: usize,
    pub ticket: u64,
    pub offsets: Vec<i64>,
    pub messages: Vec<Message>,
}

impl Lanes {
    pub fn lane(&mut self, topic: &str, partition: i32) -> &mut Lane {
        let found = self.all.iter().position(|lane| lane.partition == partition && lane.topic == topic);
        let index = found.unwrap_or_else(|| {
            self.all.push(Lane { topic: topic.to_owned(), partition, ..Lane::default() });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    /// The next chunk that may be sent. Partitions take turns.
    pub fn take(&mut self, window: Window) -> Option<Chunk> {
        if self.flying_bytes > MAX_FLYING_BYTES {
            return None;
        }
        let mut turns = (self.last_taken + 1..self.all.len()).chain(0..self.all.len());
        let lane = turns.find(|&lane| self.all[lane].sendable(window) > 0)?;
        self.last_taken = lane;
        let (offsets, messages) = self.all[lane].take(window);
        let ticket = self.all[lane].checkpoint.open(*offsets.first()?, *offsets.last()?);
        Some(Chunk { lane, ticket, offsets, messages })
    }

    pub fn waiting_bytes(&self) -> usize {
        self.all.iter().map(|lane| lane.waiting_bytes).sum()
    }

    pub fn is_backlogged(&self) -> bool {
        let fetching = self.all.iter().filter(|lane| !lane.paused);
        fetching.map(|lane| lane.waiting_bytes).sum::<usize>() > MAX_BACKLOG_BYTES
    }

    /// Pauses the partitions that cause a backlog, and resumes those that have caught up. Gives
    /// those that changed.
    pub fn regulate(&mut self) -> impl Iterator<Item = &Lane> {
        let (backlogged, full) = (self.is_backlogged(), self.waiting_bytes() > MAX_WAITING_BYTES);
        self.all.iter_mut().filter_map(move |lane| {
            let behind = !lane.waiting.is_empty() && (backlogged || lane.paused);
            let paused = lane.assigned && (behind || full);
            (std::mem::replace(&mut lane.paused, paused) != paused).then_some(&*lane)
        })
    }
}

impl Lane {
    /// What was fetched just before the partition was revoked is dropped: its new owner reads it.
    pub fn receive(&mut self, records: Vec<(i64, Message)>) {
        if self.assigned {
            self.waiting_bytes += records.iter().map(|(_, message)| weight(message)).sum::<usize>();
            self.waiting.extend(records);
        }
    }

    pub fn revoke(&mut self) {
        (self.assigned, self.waiting, self.waiting_bytes) = (false, VecDeque::new(), 0);
    }

    fn sendable(&self, window: Window) -> usize {
        self.waiting.len().min(match window {
            Window::Messages(limit) => limit.saturating_sub(self.flying).min(MAX_MESSAGES),
            Window::Batch(_) if self.flying > 0 => 0,
            Window::Batch(_) => usize::MAX,
        })
    }

    fn take(&mut self, window: Window) -> (Vec<i64>, Vec<Message>) {
        let (max_bytes, is_one_batch) = match window {
            Window::Messages(_) => (MAX_CHUNK_BYTES, false),
            Window::Batch(bytes) => (bytes, true),
        };
        let mut bytes = 0;
        let fitting = self.waiting.iter().take(self.sendable(window)).take_while(|(_, message)| {
            bytes += message.content().len();
            bytes <= max_bytes
        });
        let count = fitting.count().max(1);
        let (offsets, mut messages): (Vec<_>, Vec<_>) = self.waiting.drain(..count).unzip();
        for (index, message) in (0..).zip(&mut messages) {
            (message.origin, message.batch) = (index, if is_one_batch { 0 } else { index });
        }
        self.waiting_bytes -= chunk::weight(&messages);
        (offsets, messages)
    }
}

fn weight(message: &Message) -> usize {
    chunk::weight(slice::from_ref(message))
}

#[cfg(test)]
mod tests {
    use pipesmith_core::Bytes;

    use super::*;

    /// A partition for each count, with that many messages of `bytes`.
    fn lanes(counts: &[i64], bytes: usize) -> Lanes {
        let (mut lanes, content) = (Lanes::default(), Bytes::from(vec![0; bytes]));
        for (partition, &count) in (0..).zip(counts) {
            let lane = lanes.lane("t", partition);
            lane.assigned = true;
            lane.receive((0..count).map(|offset| (offset, Message::new(content.clone()))).collect());
        }
        lanes
    }

    fn send(lanes: &mut Lanes, window: Window) -> Option<(usize, Vec<i64>)> {
        let chunk = lanes.take(window)?;
        lanes.all[chunk.lane].flying += chunk.messages.len();
        Some((chunk.lane, chunk.offsets))
    }

    fn changes(lanes: &mut Lanes) -> Vec<(i32, bool)> {
        lanes.regulate().map(|lane| (lane.partition, lane.paused)).collect()
    }

    #[test]
    fn a_partition_at_its_limit_holds_up_no_other() {
        let (mut lanes, window) = (lanes(&[3, 5], 1), Window::Messages(2));
        let sent = [(); 3].map(|()| send(&mut lanes, window));
        assert_eq!(sent, [Some((1, vec![0, 1])), Some((0, vec![0, 1])), None]);
        lanes.all[1].flying -= 1;
        assert_eq!(send(&mut lanes, window), Some((1, vec![2])));
    }

    #[test]
    fn one_batch_flies_at_a_time_and_holds_at_least_one_message() {
        let mut lanes = lanes(&[5], 10);
        assert_eq!([(); 2].map(|()| send(&mut lanes, Window::Batch(35))), [Some((0, vec![0, 1, 2])), None]);
        lanes.all[0].flying = 0;
        assert_eq!(send(&mut lanes, Window::Batch(1)), Some((0, vec![3])));
    }

    #[test]
    fn a_backlog_pauses_its_partition_until_it_is_sent() {
        let mut lanes = lanes(&[2, 0], MAX_BACKLOG_BYTES);
        assert_eq!(changes(&mut lanes), [(0, true)]);
        assert!(!lanes.is_backlogged());
        send(&mut lanes, Window::Messages(9));
        assert_eq!(changes(&mut lanes), []);
        send(&mut lanes, Window::Messages(9));
        assert_eq!(changes(&mut lanes), [(0, false)]);
    }

    #[test]
    fn too_much_pauses_all_and_a_revoked_partition_keeps_nothing() {
        let mut lanes = lanes(&[25, 0], 1 << 20);
        assert_eq!(changes(&mut lanes), [(0, true), (1, true)]);
        lanes.all[0].revoke();
        lanes.all[0].receive(vec![(25, Message::new("late"))]);
        assert_eq!(changes(&mut lanes), [(0, false), (1, false)]);
        assert_eq!(send(&mut lanes, Window::Messages(9)), None);
    }
}
