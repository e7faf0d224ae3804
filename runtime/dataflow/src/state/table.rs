//! The keys and values of one state, and which of them changed since the last commit.

use indexmap::IndexMap;

use super::Cell;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stored {
    Count(u32),
    Row { updated_at: i64, cells: Box<[Cell]> },
}

/// A key keeps its slot number until the next commit, so the undo log and the list of changes hold
/// numbers and never copy a key.
#[derive(Default)]
pub(crate) struct Table {
    slots: IndexMap<Box<str>, Slot, foldhash::fast::RandomState>,
    changed: Vec<usize>,
    /// No row was updated before this, which spares most sweeps their scan.
    oldest: i64,
}

struct Slot {
    /// `None` once deleted.
    value: Option<Stored>,
    is_changed: bool,
}

impl Table {
    /// How many slots there are, counting keys that were deleted since the last commit.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    pub fn get(&self, key: &str) -> Option<&Stored> {
        self.slots.get(key)?.value.as_ref()
    }

    pub fn slot_of(&self, key: &str) -> Option<usize> {
        self.slots.get_index_of(key)
    }

    pub fn at(&self, slot: usize) -> Option<(&str, &Stored)> {
        let (key, slot) = self.slots.get_index(slot)?;
        Some((key, slot.value.as_ref()?))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Stored)> {
        (0..self.slots.len()).filter_map(|slot| self.at(slot))
    }

    pub fn sorted(&self) -> Vec<(&str, &Stored)> {
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_unstable_by_key(|entry| entry.0);
        entries
    }

    /// Replaces a key's value, and returns what [`restore`](Self::restore) needs to put it back.
    #[inline]
    pub fn update(
        &mut self,
        key: &str,
        change: impl FnOnce(Option<&Stored>) -> Option<Stored>,
    ) -> (usize, Option<Stored>) {
        let index = self
            .slots
            .get_index_of(key)
            .unwrap_or_else(|| self.slots.insert_full(key.into(), Slot { value: None, is_changed: false }).0);
        let value = change(self.slots[index].value.as_ref());
        (index, self.replace(index, value))
    }

    pub fn restore(&mut self, slot: usize, previous: Option<Stored>) {
        self.replace(slot, previous);
    }

    #[inline]
    fn replace(&mut self, index: usize, value: Option<Stored>) -> Option<Stored> {
        self.note_age(value.as_ref());
        let slot = &mut self.slots[index];
        if !std::mem::replace(&mut slot.is_changed, true) {
            self.changed.push(index);
        }
        std::mem::replace(&mut slot.value, value)
    }

    fn note_age(&mut self, value: Option<&Stored>) {
        if let Some(Stored::Row { updated_at, .. }) = value {
            self.oldest = self.oldest.min(*updated_at);
        }
    }

    /// Sets a value that is already in the changelog.
    pub fn load(&mut self, key: &str, value: Option<Stored>) {
        self.note_age(value.as_ref());
        match value {
            Some(_) => self.slots.insert(key.into(), Slot { value, is_changed: false }),
            None => self.slots.swap_remove(key),
        };
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Stored> {
        self.slots.values_mut().filter_map(|slot| slot.value.as_mut())
    }

    /// Deletes the rows that were last updated before `cutoff`.
    pub fn expire(&mut self, cutoff: i64) {
        if self.oldest >= cutoff {
            return;
        }
        self.oldest = i64::MAX;
        for index in 0..self.slots.len() {
            match self.slots[index].value {
                Some(Stored::Row { updated_at, .. }) if updated_at < cutoff => _ = self.replace(index, None),
                Some(Stored::Row { updated_at, .. }) => self.oldest = self.oldest.min(updated_at),
                _ => {}
            }
        }
    }

    /// Shows `visit` each key that changed since the last call, and lets go of the deleted ones.
    pub fn drain_changes(&mut self, mut visit: impl FnMut(&str, Option<&Stored>)) {
        // From the back, so that a removal moves only a slot that has had its turn.
        self.changed.sort_unstable();
        while let Some(index) = self.changed.pop() {
            let Some((key, slot)) = self.slots.get_index_mut(index) else { continue };
            slot.is_changed = false;
            visit(key, slot.value.as_ref());
            if slot.value.is_none() {
                self.slots.swap_remove_index(index);
            }
        }
    }
}
