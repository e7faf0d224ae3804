//! The offset that a partition may commit while its chunks are settled in any order.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Checkpoint {
    /// By ticket, the first offset that each chunk has yet to write.
    unwritten: BTreeMap<u64, i64>,
    /// The offset after the last that was sent.
    next: Option<i64>,
    tickets: u64,
}

impl Checkpoint {
    /// Notes a chunk that is being sent, and gives its ticket.
    pub fn open(&mut self, first: i64, last: i64) -> u64 {
        self.tickets += 1;
        self.unwritten.insert(self.tickets, first);
        self.next = Some(last + 1);
        self.tickets
    }

    /// The chunk is written, up to the offset `refused` if there is one.
    pub fn settle(&mut self, ticket: u64, refused: Option<i64>) {
        if let (Some(_), Some(offset)) = (self.unwritten.remove(&ticket), refused) {
            self.unwritten.insert(ticket, offset);
        }
    }

    /// Where a successor must start reading.
    pub fn position(&self) -> Option<i64> {
        self.unwritten.values().next().copied().or(self.next)
    }

    /// The partition is another's now, so the tickets that are out count for nothing.
    pub fn forget(&mut self) {
        self.unwritten.clear();
        self.next = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_written_prefix_is_committed() {
        let mut checkpoint = Checkpoint::default();
        assert_eq!(checkpoint.position(), None);
        let [a, b, c] = [(5, 9), (12, 19), (20, 29)].map(|(first, last)| checkpoint.open(first, last));
        checkpoint.settle(c, None);
        assert_eq!(checkpoint.position(), Some(5));
        checkpoint.settle(a, None);
        assert_eq!(checkpoint.position(), Some(12));
        checkpoint.settle(b, None);
        assert_eq!(checkpoint.position(), Some(30));

        let [d, e] = [(30, 39), (40, 49)].map(|(first, last)| checkpoint.open(first, last));
        checkpoint.settle(d, Some(33));
        checkpoint.settle(e, None);
        assert_eq!(checkpoint.position(), Some(33));
    }

    #[test]
    fn a_chunk_from_before_a_rebalance_moves_nothing() {
        let mut checkpoint = Checkpoint::default();
        let [written, refused] = [(0, 99), (100, 199)].map(|(first, last)| checkpoint.open(first, last));
        checkpoint.forget();
        checkpoint.settle(refused, Some(150));
        assert_eq!(checkpoint.position(), None);
        checkpoint.open(0, 9);
        checkpoint.settle(written, None);
        assert_eq!(checkpoint.position(), Some(0));
    }
}
