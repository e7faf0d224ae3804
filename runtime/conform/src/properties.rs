//! Finds an object's declared properties by their keys in the text, and notes which were found.

use pipesmith_core::json::View;
use pipesmith_core::object;

use crate::{Member, Shape};

const BUCKETS: usize = 256;
const EMPTY: u8 = u8::MAX;

/// An object's members, sorted by name, with a table that finds most of them in one step.
pub struct Properties {
    pub(crate) members: &'static [Member],
    /// By the hash of a [`head`], a member to try first. No name has the hash of a bucket that is empty.
    guesses: [u8; BUCKETS],
}

impl Properties {
    pub const fn new(members: &'static [Member]) -> Self {
        let (mut guesses, mut index) = ([EMPTY; BUCKETS], members.len());
        while index > 0 {
            index -= 1;
            guesses[bucket(members[index].head)] = (index % EMPTY as usize) as u8;
        }
        Self { members, guesses }
    }

    /// The member that `key` names, with its index.
    #[inline(always)]
    pub(crate) fn find(&self, key: View) -> Option<(usize, &Member)> {
        let Some(bytes) = key.rest()[1..].first_chunk() else { return self.search(key) };
        let head = head(*bytes);
        let guess = self.guesses[bucket(head)];
        if let Some(member) = self.members.get(usize::from(guess))
            && member.head == head
            && (member.name.len() < size_of_val(&head)
                || object::is_same(member.name.as_bytes(), key.string()))
        {
            return Some((guess.into(), member));
        }
        if guess == EMPTY && key.is_verbatim() { None } else { self.search(key) }
    }

    #[inline(never)]
    fn search(&self, key: View) -> Option<(usize, &Member)> {
        let name = key.string();
        let index =
            self.members.binary_search_by(|member| object::compare(member.name.as_bytes(), name)).ok()?;
        Some((index, &self.members[index]))
    }
}

/// The start of a key's source text, up to and with its closing quote if that comes so soon.
#[inline(always)]
const fn head(bytes: [u8; 8]) -> u64 {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(bytes);
    let differences = word ^ (EACH * b'"' as u64);
    let quotes = differences.wrapping_sub(EACH) & !differences & (EACH * 0x80);
    word & (quotes ^ quotes.wrapping_sub(1))
}

/// The [`head`] of a key that is `name`. No key has the head of a name that must be written with an escape.
pub(crate) const fn head_of(name: &str) -> u64 {
    let (mut bytes, mut index) = ([b'"'; 8], 0);
    while index < bytes.len() && index < name.len() {
        bytes[index] = name.as_bytes()[index];
        if matches!(bytes[index], b'"' | b'\\') {
            return 0;
        }
        index += 1;
    }
    head(bytes)
}

#[inline(always)]
const fn bucket(head: u64) -> usize {
    (head.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - BUCKETS.ilog2())) as usize
}

/// The properties that an object has shown so far, a bit for each.
#[derive(Default)]
pub(crate) struct Seen([u64; 4]);

impl Seen {
    /// False for a repeat, and for a property that there is no bit for.
    #[inline(always)]
    pub(crate) fn insert(&mut self, index: usize) -> bool {
        let (Some(word), bit) = (self.0.get_mut(index / 64), 1 << (index % 64)) else { return false };
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// A quick look that is never wrong when it says yes.
    #[inline(always)]
    pub(crate) fn has_all(&self, properties: &Properties) -> bool {
        self.0[0].trailing_ones() as usize == properties.members.len()
    }

    #[inline(never)]
    pub(crate) fn has_required(&self, properties: &Properties) -> bool {
        let was_seen =
            |index: usize| self.0.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0);
        let mut members = properties.members.iter().enumerate();
        members.all(|(index, member)| was_seen(index) || matches!(member.shape, Shape::Option(_)))
    }
}
