//! Decodes only the paths that are asked for.

use super::tokens::Tokens;
use crate::{Arena, ArenaVec, Result, Value, object, path};

/// The paths to decode, as a tree of keys.
#[derive(Debug)]
pub struct Selection<'s> {
    keys: &'s [Selected<'s>],
    /// A bit for each byte that the source text of one of the keys may start with. It rules out most others unread.
    initials: u64,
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
    Deferred(usize),
    Within(&'s Selection<'s>),
}

impl<'s> Selected<'s> {
    /// The whole value of `key` goes to a slot.
    pub const fn slot(key: &'s [u8], slot: usize) -> Self {
        Self { key, prefix: object::prefix(key), target: Target::Slot(slot) }
    }

    /// As [`Self::slot`], for a value that is seldom read: an array or object may be left as its text,
    /// in a `Value::Bytes`.
    pub const fn deferred(key: &'s [u8], slot: usize) -> Self {
        Self { key, prefix: object::prefix(key), target: Target::Deferred(slot) }
    }

    /// Parts of the value of `key` are wanted.
    pub const fn within(key: &'s [u8], selection: &'s Selection<'s>) -> Self {
        Self { key, prefix: object::prefix(key), target: Target::Within(selection) }
    }
}

impl<'s> Selection<'s> {
    /// No key may be given twice.
    pub const fn new(keys: &'s [Selected<'s>]) -> Self {
        let (mut initials, mut rest) = (initial_bit(b'\\'), keys);
        while let [selected, others @ ..] = rest {
            initials |= initial_bit(if let [initial, ..] = selected.key { *initial } else { b'"' });
            rest = others;
        }
        Self { keys, initials }
    }

    #[inline(always)]
    fn find(&self, tokens: &Tokens, key: usize) -> Option<&Target<'s>> {
        let initial = tokens.initial(key);
        // A byte that is not ASCII may turn out to be a replacement character.
        if self.initials & initial_bit(initial) == 0 && initial.is_ascii() {
            return None;
        }
        let key = tokens.string(key);
        let prefix = object::prefix(key);
        let is_match = |selected: &&Selected| {
            selected.prefix == prefix
                && selected.key.len() == key.len()
                && (key.len() <= 8 || selected.key == key)
        };
        self.keys.iter().find(is_match).map(|selected| &selected.target)
    }

    #[inline]
    fn clear(&self, slots: &mut [Value]) {
        for selected in self.keys {
            match selected.target {
                Target::Slot(slot) | Target::Deferred(slot) => slots[slot] = Value::Null,
                Target::Within(selection) => selection.clear(slots),
            }
        }
    }

    pub(super) fn decode<'a>(
        &self,
        tokens: &Tokens<'_, 'a>,
        value: usize,
        slots: &mut [Value<'a>],
    ) -> Result<()> {
        match tokens.kind(value) {
            b'{' => {
                for (key, value) in tokens.entries(value) {
                    match self.find(tokens, key) {
                        Some(Target::Slot(slot)) => {
                            tokens.reserve(value)?;
                            slots[*slot] = tokens.value(value);
                        }
                        Some(Target::Deferred(slot)) => slots[*slot] = tokens.defer(value),
                        Some(Target::Within(selection)) => {
                            // The key may be a repeat, and then the last one wins.
                            selection.clear(slots);
                            selection.decode(tokens, value, slots)?;
                        }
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
    fn fill<'a>(&self, value: Value<'a>, slots: &mut [Value<'a>], arena: &'a Arena) {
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
                Target::Slot(slot) | Target::Deferred(slot) => slots[slot] = path::get(root, path, arena),
                Target::Within(selection) => selection.fill_below(root, path, slots, arena),
            }
            path.pop();
        }
    }
}

/// Validates all of `input`, and gives each slot what [`path::get`] finds in the parsed document.
/// Slots that the selection does not name become null.
pub fn select<'a>(
    input: &'a [u8],
    selection: &Selection,
    slots: &mut [Value<'a>],
    arena: &'a Arena,
) -> Result<()> {
    slots.fill(Value::Null);
    selection.decode(&Tokens::scan(input, &mut arena.tape.borrow_mut(), arena)?, Tokens::ROOT, slots)
}

const fn initial_bit(initial: u8) -> u64 {
    1 << (initial % 64)
}
