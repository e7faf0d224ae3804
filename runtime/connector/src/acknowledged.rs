//! How far a log has been acknowledged.

use std::collections::BTreeMap;
use std::ops::Range;

/// Chunks settle in any order, and a position may pass only those with none missing before them.
pub struct Acknowledged {
    position: u64,
    /// The first offset of each later chunk, and the offset after it.
    beyond: BTreeMap<u64, u64>,
}

impl Acknowledged {
    pub fn up_to(position: u64) -> Self {
        Self { position, beyond: BTreeMap::new() }
    }

    pub fn add(&mut self, offsets: Range<u64>) {
        self.beyond.insert(offsets.start, offsets.end);
        while let Some(end) = self.beyond.remove(&self.position) {
            self.position = end;
        }
    }

    /// The first offset that is not acknowledged.
    pub fn position(&self) -> u64 {
        self.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_position_never_passes_an_unsettled_chunk() {
        let mut acknowledged = Acknowledged::up_to(10);
        let positions = [20..25, 30..31, 10..20, 25..30].map(|offsets| {
            acknowledged.add(offsets);
            acknowledged.position()
        });
        assert_eq!(positions, [10, 10, 25, 31]);
    }
}
