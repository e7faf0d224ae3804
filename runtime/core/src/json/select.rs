//! Decodes only the paths that are asked for.

use crate::{Arena, ArenaVec, Result, Value, path};

/// The paths to decode, as a tree of keys.
#[derive(Debug)]
pub struct Selection<'s> {
    keys: &'s [Selected<'s>],
}

/// One key of a [`Selection`].
#[derive(Debug)]
pub struct Selected<'s> {
    key: &'s [u8],
    target: Target<'s>,
}

#[derive(Debug)]
enum Target<'s> {
    Slot(usize),
    Within(&'s Selection<'s>),
}

impl<'s> Selected<'s> {
    /// The whole value of `key` goes to a slot.
    pub const fn slot(key: &'s [u8], slot: usize) -> Self {
        Self { key, target: Target::Slot(slot) }
    }

    /// Parts of the value of `key` are wanted.
    pub const fn within(key: &'s [u8], selection: &'s Selection<'s>) -> Self {
        Self { key, target: Target::Within(selection) }
    }
}

impl<'s> Selection<'s> {
    /// No key may be given twice.
    pub const fn new(keys: &'s [Selected<'s>]) -> Self {
        Self { keys }
    }

    /// Fills the slots from a value that is already decoded.
    pub fn fill<'a>(&self, value: Value<'a>, slots: &mut [Value<'a>], arena: &'a Arena) {
        self.fill_below(value, &mut arena.vec(4), slots, arena);
    }

    fn fill_below<'a>(
        &self,
        root: Value<'a>,
        path: &mut ArenaVec<&'s [u8]>,
        slots: &mut [Value<'a>],
        arena: &'a Arena,
    ) {
        for selected in self.keys {
            path.push(selected.key);
            match selected.target {
                Target::Slot(slot) => slots[slot] = path::get(root, path, arena),
                Target::Within(selection) => selection.fill_below(root, path, slots, arena),
            }
            path.pop();
        }
    }
}

/// Validates all of `input`, and gives each slot what [`path::get`] finds in the parsed document.
pub fn select<'a>(
    input: &'a [u8],
    selection: &Selection,
    slots: &mut [Value<'a>],
    arena: &'a Arena,
) -> Result<()> {
    selection.fill(super::parse(input, arena)?, slots, arena);
    Ok(())
}
