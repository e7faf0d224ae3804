//! Remembers how objects were sorted, since the next of a kind nearly always has its keys in the same order.

use std::cell::Cell;

use crate::{Entry, object};

/// The most entries that an [`Order`] covers.
pub(super) const MAX_ENTRIES: usize = 31;
const REMEMBERED: usize = 256;

/// For each place in a sorted object, the place that its entry had in the text. It is only ever a guess.
#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    len: u8,
    pub(super) sources: [u8; MAX_ENTRIES],
}

pub(super) struct Orders([Cell<Order>; REMEMBERED]);

impl Default for Orders {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Cell::default()))
    }
}

impl Orders {
    /// Where the order is kept of objects that have this many entries and start with this key.
    #[inline(always)]
    pub(super) fn of(&self, len: usize, first_key: &[u8]) -> &Cell<Order> {
        let hash =
            (object::prefix(first_key).swap_bytes() ^ (len as u64) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let order = &self.0[(hash >> (u64::BITS - REMEMBERED.ilog2())) as usize];
        if usize::from(order.get().len) != len {
            order.set(Order { len: len as u8, sources: std::array::from_fn(|place| place as u8) });
        }
        order
    }
}

impl Order {
    /// Sorts entries that were placed by this order, and the order with them. Equal keys stay as in the text.
    #[inline(never)]
    pub(super) fn correct(&mut self, entries: &mut [Entry]) {
        for next in 1..entries.len() {
            let (entry, source, mut place) = (entries[next], self.sources[next], next);
            while place > 0
                && object::compare(entry.key, entries[place - 1].key)
                    .then(source.cmp(&self.sources[place - 1]))
                    .is_lt()
            {
                (entries[place], self.sources[place]) = (entries[place - 1], self.sources[place - 1]);
                place -= 1;
            }
            (entries[place], self.sources[place]) = (entry, source);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crate::Arena;
    use crate::testing::{json, shown};

    #[test]
    fn a_wrong_guess_changes_no_result() {
        const KEYS: [&str; 8] = ["", "a", "b", "ab", "created_", "created_at", "created_by", "z"];
        let (arena, mut rng) = (Arena::new(), fastrand::Rng::with_seed(1));
        let text = |entries: Vec<(&str, usize)>| {
            let entries: Vec<_> = entries.iter().map(|(key, place)| format!(r#""{key}":{place}"#)).collect();
            format!("{{{}}}", entries.join(","))
        };
        for _ in 0..3000 {
            let len = if rng.bool() { rng.usize(..5) } else { rng.usize(..40) };
            let entries: Vec<_> = (0..len).map(|place| (KEYS[rng.usize(..KEYS.len())], place)).collect();
            let sorted = text(BTreeMap::from_iter(entries.clone()).into_iter().collect());
            let written = arena.str(&text(entries));
            assert_eq!([0, 1].map(|_| shown(json(written, &arena))), [sorted.as_str(); 2]);
        }
    }
}
