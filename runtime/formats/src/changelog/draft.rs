//! A value that `patch` changes in place, so that a container is copied once however many changes it gets.

use std::collections::BTreeMap;

use pipesmith_core::{Arena, Entry, Result, Value, bail, error};

use super::same;

/// A `BTreeMap` makes room for about this many members at a time.
const SPARE_MEMBERS: usize = 12;

#[derive(Clone, Copy)]
pub enum Change<'a> {
    Create(Value<'a>),
    Update(Value<'a>),
    Delete(Value<'a>),
}

/// A container is opened by the first change that reaches into it.
pub enum Draft<'a> {
    Closed(Value<'a>),
    Object(BTreeMap<&'a [u8], Draft<'a>>),
    Array(Box<Items<'a>>),
}

impl<'a> Draft<'a> {
    pub fn close(&mut self, arena: &'a Arena) -> Value<'a> {
        let value = match self {
            Self::Closed(value) => return *value,
            Self::Object(members) => {
                arena.object(members.iter_mut().map(|(key, member)| Entry::new(key, member.close(arena))))
            }
            Self::Array(items) => arena.array((0..items.len()).map(|at| items.at(at).close(arena))),
        };
        *self = Self::Closed(value);
        value
    }
}

pub struct Editor<'a> {
    arena: &'a Arena,
    /// Open containers are outside the arena, but count towards its limit.
    opened_bytes: usize,
}

impl<'a> Editor<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { arena, opened_bytes: 0 }
    }

    pub fn apply(&mut self, draft: &mut Draft<'a>, path: &[Value<'a>], change: Change<'a>) -> Result<()> {
        let Some((segment, rest)) = path.split_first() else {
            *draft = Draft::Closed(match change {
                Change::Create(to) | Change::Update(to) => to,
                Change::Delete(_) => Value::Null,
            });
            return Ok(());
        };
        let key = segment.to_text(self.arena)?;
        match (&mut *draft, change) {
            (Draft::Array(items), _) => self.apply_to_array(items, key, rest, change),
            (Draft::Object(members), Change::Delete(_)) if rest.is_empty() => {
                members.remove(key);
                Ok(())
            }
            (Draft::Object(members), Change::Delete(_)) => {
                members.get_mut(key).map_or(Ok(()), |member| self.apply(member, rest, change))
            }
            (Draft::Object(members), _) => {
                self.apply(members.entry(key).or_insert(Draft::Closed(Value::Null)), rest, change)
            }
            (Draft::Closed(value), Change::Delete(_))
                if !matches!(value, Value::Array(_) | Value::Object(_)) =>
            {
                Ok(())
            }
            (Draft::Closed(value), _) => {
                *draft = self.open(*value)?;
                self.apply(draft, path, change)
            }
        }
    }

    fn apply_to_array(
        &mut self,
        items: &mut Items<'a>,
        key: &[u8],
        rest: &[Value<'a>],
        change: Change<'a>,
    ) -> Result<()> {
        let index: usize = String::from_utf8_lossy(key)
            .parse()
            .map_err(|_| error!("`{}` is not an index", key.escape_ascii()))?;
        match (change, rest) {
            (Change::Create(to), []) => items.insert(index, to),
            (Change::Delete(from), []) => items.delete(index, from, self.arena),
            _ if index < items.len() => self.apply(items.at(index), rest, change)?,
            _ => bail!("the changelog refers to item {index} of an array of {}", items.len()),
        }
        Ok(())
    }

    /// What is not a container becomes an empty object.
    fn open(&mut self, value: Value<'a>) -> Result<Draft<'a>> {
        if let Value::Array(items) = value {
            self.make_room(items.len())?;
            let before = items.iter().copied().map(Draft::Closed).collect();
            return Ok(Draft::Array(Box::new(Items { before, ..Items::default() })));
        }
        let entries = value.as_object().unwrap_or_default();
        self.make_room(entries.len())?;
        Ok(Draft::Object(entries.iter().map(|entry| (entry.key, Draft::Closed(entry.value))).collect()))
    }

    fn make_room(&mut self, members: usize) -> Result<()> {
        self.opened_bytes += (members + SPARE_MEMBERS) * size_of::<(&[u8], Draft)>();
        self.arena.reserve(self.opened_bytes)
    }
}

/// An array with a gap where it last grew or shrank, so that changes in order of index move each item once.
#[derive(Default)]
pub struct Items<'a> {
    before: Vec<Draft<'a>>,
    /// In reverse.
    after: Vec<Draft<'a>>,
    /// `diff` numbers its deletions as if none had happened. This many in a row have fitted that.
    deletions: usize,
}

impl<'a> Items<'a> {
    fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    fn at(&mut self, index: usize) -> &mut Draft<'a> {
        let from_end = self.len() - 1 - index;
        self.before.get_mut(index).unwrap_or_else(|| &mut self.after[from_end])
    }

    fn insert(&mut self, index: usize, item: Value<'a>) {
        self.move_gap(index.min(self.len()));
        self.before.push(Draft::Closed(item));
        self.deletions = 0;
    }

    /// Earlier changes may have moved the item, so it is looked for by its value: where `diff` would have it,
    /// then from `index` backwards, and then forwards.
    fn delete(&mut self, index: usize, item: Value, arena: &'a Arena) {
        // One of `diff`'s deletions is never before the last, which left the gap.
        let expected =
            index.checked_sub(self.deletions).filter(|at| (self.before.len()..self.len()).contains(at));
        let split = index.saturating_add(1).min(self.len());
        let mut places = expected.into_iter().chain((0..split).rev()).chain(split..self.len());
        let Some(at) = places.find(|&at| same(self.at(at).close(arena), item)) else { return };
        self.deletions = if Some(at) == expected { self.deletions + 1 } else { 1 };
        self.move_gap(at + 1);
        self.before.pop();
    }

    fn move_gap(&mut self, index: usize) {
        if index < self.before.len() {
            self.after.extend(self.before.drain(index..).rev());
        } else {
            let staying = self.len() - index;
            self.before.extend(self.after.drain(staying..).rev());
        }
    }
}
