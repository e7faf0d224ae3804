//! Keeps IDs increasing within a millisecond, and when the clock steps back.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const COUNT_BITS: u32 = 12;

pub struct Sequence(AtomicU64);

impl Sequence {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    /// A millisecond and a 12-bit count that together exceed all before them.
    pub fn next(&self, now_millis: u64) -> (u64, u64) {
        self.0.fetch_max(now_millis << COUNT_BITS, Relaxed);
        let tick = self.0.fetch_add(1, Relaxed);
        (tick >> COUNT_BITS, tick % (1 << COUNT_BITS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn never_goes_back() {
        let sequence = Sequence::new();
        assert_eq!([7, 7, 5, 9].map(|now| sequence.next(now)), [(7, 0), (7, 1), (7, 2), (9, 0)]);
        assert_eq!((0..4096).map(|_| sequence.next(9)).max(), Some((10, 0)));
    }
}
