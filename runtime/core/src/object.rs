//! Objects: slices of entries, sorted bytewise by key, with no key twice.

use std::cmp::Ordering;

use crate::{Arena, Entry, Value};

/// A key's first eight bytes, padded with zeros. Where two keys' prefixes differ, they sort as the keys do.
#[inline(always)]
pub const fn prefix(key: &[u8]) -> u64 {
    // A shorter key is read in overlapping pieces, which is quicker than a loop or a copy.
    let len = key.len();
    if let Some(head) = key.first_chunk() {
        u64::from_be_bytes(*head)
    } else if let (Some(head), Some(tail)) = (key.first_chunk(), key.last_chunk()) {
        (u32::from_be_bytes(*head) as u64) << 32 | (u32::from_be_bytes(*tail) as u64) << (64 - 8 * len)
    } else if len > 0 {
        (key[0] as u64) << 56
            | (key[len / 2] as u64) << (56 - 8 * (len / 2))
            | (key[len - 1] as u64) << (64 - 8 * len)
    } else {
        0
    }
}

/// Bytewise order. Most keys differ early, which spares the call to `memcmp`.
#[inline]
fn compare(left: &[u8], right: &[u8]) -> Ordering {
    prefix(left).cmp(&prefix(right)).then_with(|| left.cmp(right))
}

/// Where `key` is, or else where it belongs.
#[inline]
pub fn position(entries: &[Entry], key: &[u8]) -> Result<usize, usize> {
    entries.binary_search_by(|entry| compare(entry.key, key))
}

#[inline]
pub fn get<'a>(entries: &[Entry<'a>], key: &[u8]) -> Option<Value<'a>> {
    // Comparing lengths rules out most keys, so a short scan beats a search.
    if entries.len() <= 16 {
        return entries.iter().find(|entry| entry.key == key).map(|entry| entry.value);
    }
    position(entries, key).ok().map(|index| entries[index].value)
}

/// A copy in which `key` has `value`.
pub fn insert<'a>(
    arena: &'a Arena,
    entries: &[Entry<'a>],
    key: &'a [u8],
    value: Value<'a>,
) -> &'a [Entry<'a>] {
    let (before, after) = match position(entries, key) {
        Ok(index) => (&entries[..index], &entries[index + 1..]),
        Err(index) => entries.split_at(index),
    };
    let mut copy = arena.vec(before.len() + 1 + after.len());
    copy.extend_from_slice_copy(before);
    copy.push(Entry { key, value });
    copy.extend_from_slice_copy(after);
    copy.into_bump_slice()
}

/// The entries other than `key`'s.
pub fn remove<'a>(arena: &'a Arena, entries: &'a [Entry<'a>], key: &[u8]) -> &'a [Entry<'a>] {
    position(entries, key).map_or(entries, |index| without(arena, entries, index))
}

pub(crate) fn without<'a, T: Copy>(arena: &'a Arena, items: &[T], index: usize) -> &'a [T] {
    let mut copy = arena.vec(items.len() - 1);
    copy.extend_from_slice_copy(&items[..index]);
    copy.extend_from_slice_copy(&items[index + 1..]);
    copy.into_bump_slice()
}

/// Makes an object of entries in any order. Of those with one key, the last wins.
pub fn normalize<'s, 'a>(entries: &'s mut [Entry<'a>]) -> &'s [Entry<'a>] {
    if entries.is_sorted_by(|left, right| compare(left.key, right.key).is_lt()) {
        return entries;
    }
    entries.sort_by(|left, right| compare(left.key, right.key));
    let mut last = 0;
    for index in 1..entries.len() {
        last += usize::from(compare(entries[last].key, entries[index].key).is_ne());
        entries[last] = entries[index];
    }
    &entries[..=last]
}
