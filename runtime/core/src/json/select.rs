//! Decodes only the paths that are asked for.

use super::tokens::Tokens;
use crate::{Arena, ArenaVec, Result, Value, object, path};

/// The paths to decode, as a tree of keys.
#[derive(Debug)]
pub struct Selection<'s> {
    keys: &'s [Selected<'s>],
    /// A bit for each key's length, modulo 64. It rules out most other keys unread.
    lengths: u64,
}

/// One key of a [`Selection`].
#[derive(Debug)]
pub struct Selected<'s> {
    key: &'s [u8],
    prefix: u64,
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
        Self { key, prefix: object::prefix(key), target: Target::Slot(slot) }
    }

    /// Parts of the value of `key` are wanted.
    pub const fn within(key: &'s [u8], selection: &'s Selection<'s>) -> Self {
        Self { key, prefix: object::prefix(key), target: Target::Within(selection) }
    }
}

impl<'s> Selection<'s> {
    /// No key may be given twice.
    pub const fn new(keys: &'s [Selected<'s>]) -> Self {
        let (mut lengths, mut rest) = (0, keys);
        while let [selected, others @ ..] = rest {
            lengths |= length_bit(selected.key);
            rest = others;
        }
        Self { keys, lengths }
    }

    #[inline(always)]
    fn find(&self, key: &[u8]) -> Option<&Target<'s>> {
        if self.lengths & length_bit(key) == 0 {
            return None;
        }
        let prefix = object::prefix(key);
        let is_match = |selected: &&Selected| {
            selected.prefix == prefix
                && selected.key.len() == key.len()
                && (key.len() <= 8 || selected.key == key)
        };
        self.keys.iter().find(is_match).map(|selected| &selected.target)
    }

    fn clear(&self, slots: &mut [Value]) {
        for selected in self.keys {
            match selected.target {
                Target::Slot(slot) => slots[slot] = Value::Null,
                Target::Within(selection) => selection.clear(slots),
            }
        }
    }

    fn decode<'a>(&self, tokens: &Tokens<'_, 'a>, value: usize, slots: &mut [Value<'a>]) -> Result<()> {
        // This also undoes an earlier occurrence of a repeated key.
        self.clear(slots);
        match tokens.kind(value) {
            b'{' => {
                for (key, value) in tokens.entries(value) {
                    match self.find(key) {
                        Some(Target::Slot(slot)) => slots[*slot] = tokens.decode(value)?,
                        Some(Target::Within(selection)) => selection.decode(tokens, value, slots)?,
                        None => {}
                    }
                }
            }
            b'[' if !self.keys.is_empty() => self.fill(tokens.decode(value)?, slots, tokens.arena),
            _ => {}
        }
        Ok(())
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
    selection.decode(&Tokens::scan(input, &mut arena.tape.borrow_mut(), arena)?, Tokens::ROOT, slots)
}

const fn length_bit(key: &[u8]) -> u64 {
    1 << (key.len() % 64)
}
