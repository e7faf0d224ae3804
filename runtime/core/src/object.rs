//! Objects: slices of entries, sorted bytewise by key, with no key twice.

use std::cmp::Ordering;

use crate::{Arena, Entry, Value};

/// Up to this many entries, a scan beats a search.
const SHORT: usize = 16;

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

/// Bytewise order. Most keys differ early or are short, which spares the call to `memcmp`.
#[inline(always)]
pub fn compare(left: &[u8], right: &[u8]) -> Ordering {
    prefix(left).cmp(&prefix(right)).then_with(|| compare_alike(left, right))
}

/// The order of keys that have one prefix.
#[inline(always)]
fn compare_alike(left: &[u8], right: &[u8]) -> Ordering {
    if left.len().min(right.len()) <= 8 { left.len().cmp(&right.len()) } else { left.cmp(right) }
}

/// Where `key` is, or else where it belongs.
pub fn position(entries: &[Entry], key: &[u8]) -> Result<usize, usize> {
    if entries.len() > SHORT {
        return entries.binary_search_by(|entry| compare(entry.key, key));
    }
    let wanted = prefix(key);
    for (index, entry) in entries.iter().enumerate() {
        match prefix(entry.key).cmp(&wanted).then_with(|| compare_alike(entry.key, key)) {
            Ordering::Less => {}
            Ordering::Equal => return Ok(index),
            Ordering::Greater => return Err(index),
        }
    }
    Err(entries.len())
}

#[inline]
pub fn get<'a>(entries: &[Entry<'a>], key: &[u8]) -> Option<Value<'a>> {
    find(entries, key).copied()
}

/// As [`get`]. A reference is returned in a register, where a value would pass through memory.
pub fn find<'e, 'a>(entries: &'e [Entry<'a>], key: &[u8]) -> Option<&'e Value<'a>> {
    if entries.len() > SHORT {
        return position(entries, key).ok().map(|index| &entries[index].value);
    }
    entries.iter().find(|entry| is_same(entry.key, key)).map(|entry| &entry.value)
}

/// Equality that spares short text the call to `memcmp`.
#[inline(always)]
pub fn is_same(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn ends_match<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }

    left.len() == right.len()
        && match left.len() {
            0..2 => left.first() == right.first(),
            2..4 => ends_match::<2>(left, right),
            4..8 => ends_match::<4>(left, right),
            8..=16 => ends_match::<8>(left, right),
            _ => left == right,
        }
}

/// A copy in which `key` has `value`.
#[inline]
pub fn insert<'a>(
    arena: &'a Arena,
    entries: &[Entry<'a>],
    key: &'a [u8],
    value: Value<'a>,
) -> &'a [Entry<'a>] {
    let (copy, index) = with_room(arena, entries, key);
    copy[index] = Entry { key, value };
    copy
}

/// A copy, and the index in it of an entry that is to be overwritten with `key`'s.
#[allow(clippy::mut_from_ref, reason = "the copy is fresh")]
fn with_room<'a>(arena: &'a Arena, entries: &[Entry<'a>], key: &[u8]) -> (&'a mut [Entry<'a>], usize) {
    match position(entries, key) {
        Ok(index) => (arena.slice(entries), index),
        Err(index) => {
            let entry = |place: usize| entries.get(place - usize::from(place > index)).copied();
            let blank = Entry::new(b"", Value::Null);
            (arena.generate(entries.len() + 1, |place| entry(place).unwrap_or(blank)), index)
        }
    }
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

/// Whether the entries are sorted, with no key twice.
pub(crate) fn is_normal(entries: &[Entry]) -> bool {
    entries.is_sorted_by(|left, right| compare(left.key, right.key).is_lt())
}

/// Makes an object of entries in any order. Of those with one key, the last wins.
pub fn normalize<'s, 'a>(entries: &'s mut [Entry<'a>]) -> &'s [Entry<'a>] {
    if is_normal(entries) {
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
