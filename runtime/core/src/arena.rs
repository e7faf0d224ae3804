//! The memory that values live in while one message is worked on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;

use bumpalo::Bump;

use crate::json::Tape;
use crate::{Entry, Result, Value, limits, object};

pub type ArenaVec<'a, T> = bumpalo::collections::Vec<'a, T>;

/// An arena that grew past this gives its memory back when it is reset.
const RETAINED_BYTES: usize = 4 << 20;

/// Below this size, copying a slice is cheaper than remembering room behind it.
const GROWABLE_BYTES: usize = 256;

/// A bump allocator, reset after each message.
///
/// Allocation itself never fails. Code whose appetite the input decides calls [`Arena::reserve`] first,
/// and loops call [`Arena::check`].
#[derive(Default)]
pub struct Arena {
    bump: Bump,
    /// The slices that [`Arena::extend`] can lengthen in place, by the address where each ends.
    growable: RefCell<BTreeMap<usize, Growable>>,
    /// The JSON scanner's working memory.
    pub(crate) tape: RefCell<Tape>,
    /// Idle arenas form a stack, so that nested calls of [`Arena::with`] reuse theirs too.
    next_idle: Option<Box<Arena>>,
}

/// An allocation of the arena that is unused from some address up to `limit`.
struct Growable {
    allocation: usize,
    limit: usize,
}

thread_local! {
    static IDLE: Cell<Option<Box<Arena>>> = const { Cell::new(None) };
}

// Each call hands out fresh memory, so no two of these mutable slices overlap.
#[allow(clippy::mut_from_ref)]
impl Arena {
    pub fn new() -> Self {
        Self::default()
    }

    /// Lends an empty arena, whose memory this thread reuses. Calls may nest.
    #[inline]
    pub fn with<R>(work: impl FnOnce(&Arena) -> R) -> R {
        Self::with_mut(|arena| work(arena))
    }

    /// As [`Self::with`], for work that resets the arena as it goes.
    #[inline]
    pub fn with_mut<R>(work: impl FnOnce(&mut Arena) -> R) -> R {
        let mut arena = IDLE.take().unwrap_or_default();
        IDLE.set(arena.next_idle.take());
        let result = work(&mut arena);
        arena.reset();
        arena.next_idle = IDLE.take();
        IDLE.set(Some(arena));
        result
    }

    #[inline]
    pub fn reset(&mut self) {
        if !self.growable.get_mut().is_empty() {
            self.growable.get_mut().clear();
        }
        if self.bump.allocated_bytes() + self.tape.get_mut().allocated_bytes() > RETAINED_BYTES {
            *self = Self::new();
        } else {
            self.bump.reset();
        }
    }

    #[inline]
    pub fn bytes(&self, bytes: &[u8]) -> &[u8] {
        self.bump.alloc_slice_copy(bytes)
    }

    #[inline]
    pub fn str(&self, text: &str) -> &str {
        self.bump.alloc_str(text)
    }

    #[inline]
    pub fn string(&self, text: &[u8]) -> Value<'_> {
        Value::String(self.bytes(text))
    }

    #[inline]
    pub fn alloc<T: Copy>(&self, item: T) -> &T {
        self.bump.alloc(item)
    }

    #[inline]
    pub fn slice<T: Copy>(&self, items: &[T]) -> &mut [T] {
        self.bump.alloc_slice_copy(items)
    }

    /// A slice of `len` copies of `item`.
    #[inline]
    pub fn filled<T: Copy>(&self, len: usize, item: T) -> &mut [T] {
        self.bump.alloc_slice_fill_copy(len, item)
    }

    /// A slice of what `item` gives for each index, in order.
    #[inline(always)]
    pub fn generate<T: Copy>(&self, len: usize, item: impl FnMut(usize) -> T) -> &mut [T] {
        self.bump.alloc_slice_fill_with(len, item)
    }

    #[inline]
    pub fn vec<T>(&self, capacity: usize) -> ArenaVec<'_, T> {
        ArenaVec::with_capacity_in(capacity, &self.bump)
    }

    #[inline]
    pub fn array<'a>(&'a self, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::Array(ArenaVec::from_iter_in(items, &self.bump).into_bump_slice())
    }

    /// Sorts the entries. Of those with one key, the last wins.
    #[inline]
    pub fn object<'a>(&'a self, entries: impl IntoIterator<Item = Entry<'a>>) -> Value<'a> {
        Value::Object(object::normalize(ArenaVec::from_iter_in(entries, &self.bump).into_bump_slice_mut()))
    }

    /// `base` followed by `more`. Extending the result again and again takes amortised linear time and space.
    #[inline]
    pub fn extend<'a, T: Copy>(&'a self, base: &'a [T], more: &[T]) -> &'a [T] {
        if more.is_empty() {
            return base;
        }
        if size_of_val(base) >= GROWABLE_BYTES {
            return self.grow(base, more);
        }
        let mut joined = self.vec(base.len() + more.len());
        joined.extend_from_slice_copy(base);
        joined.extend_from_slice_copy(more);
        joined.into_bump_slice()
    }

    // Safe code cannot lengthen a slice that is shared, and without that a `fold` of appends is quadratic.
    #[allow(unsafe_code)]
    fn grow<'a, T: Copy>(&'a self, base: &'a [T], more: &[T]) -> &'a [T] {
        let mut growable = self.growable.borrow_mut();
        let len = base.len() + more.len();
        let end = base.as_ptr_range().end.addr();
        let (start, room) = match growable.remove(&end) {
            Some(room)
                if base.as_ptr().addr() >= room.allocation && size_of_val(more) <= room.limit - end =>
            {
                (std::ptr::with_exposed_provenance_mut::<T>(base.as_ptr().addr()), room)
            }
            _ => {
                let layout = std::alloc::Layout::array::<T>(len + base.len() / 2).expect("both slices exist");
                let start: NonNull<T> = self.bump.alloc_layout(layout).cast();
                // SAFETY: the allocation is fresh, aligned for `T` and longer than `base`.
                unsafe { start.as_ptr().copy_from_nonoverlapping(base.as_ptr(), base.len()) };
                let allocation = start.as_ptr().expose_provenance();
                (start.as_ptr(), Growable { allocation, limit: allocation + layout.size() })
            }
        };
        // SAFETY: `start` holds `base`, followed by room for `more` in the same allocation. No slice covers that
        // room: it is on record only under the end of the longest slice handed out, and that record is now gone.
        // Records are cleared with the arena, so the allocation lives as long as `self` is borrowed.
        let joined = unsafe {
            start.add(base.len()).copy_from_nonoverlapping(more.as_ptr(), more.len());
            std::slice::from_raw_parts(start, len)
        };
        growable.insert(joined.as_ptr_range().end.addr(), room);
        joined
    }

    /// Fails unless `bytes` more fit within the limit.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        let used = self.bump.allocated_bytes().saturating_sub(self.bump.chunk_capacity());
        if used.saturating_add(bytes) > limits::max_working_bytes() { Err(limits::too_big()) } else { Ok(()) }
    }

    /// Fails once the arena is past its limit.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.reserve(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interleaved_appends_take_linear_space() {
        let arena = Arena::new();
        let mut tallies: [&[u32]; 2] = [&[], &[]];
        for number in 0..100_000 {
            tallies = tallies.map(|tally| arena.extend(tally, arena.slice(&[number])));
        }
        assert!(tallies.iter().all(|tally| tally.iter().copied().eq(0..100_000)));
        assert!(arena.bump.allocated_bytes() < 16 << 20);
    }

    #[test]
    fn extending_never_changes_an_earlier_slice() {
        let arena = Arena::new();
        let mut rng = fastrand::Rng::with_seed(1);
        let mut versions: Vec<(&[u8], Vec<u8>)> = vec![(&[7; 400], vec![7; 400])];
        for _ in 0..2_000 {
            let (base, copy) = &versions[rng.usize(versions.len().saturating_sub(3)..versions.len())];
            let (skipped, more) = (rng.usize(..3), vec![rng.u8(..); rng.usize(..20)]);
            versions.push((arena.extend(&base[skipped..], &more), [&copy[skipped..], &more].concat()));
        }
        assert!(versions.iter().all(|(slice, copy)| slice == copy));
    }

    #[test]
    fn refuses_past_the_limit_and_gives_big_blocks_back() {
        let mut arena = Arena::new();
        assert!(arena.reserve(usize::MAX).unwrap_err().as_str().contains("--max-message-bytes"));
        arena.filled(RETAINED_BYTES + 1, 0u8);
        assert!(
            arena.check().is_ok() && arena.reserve(limits::max_working_bytes() - RETAINED_BYTES).is_err()
        );
        arena.reset();
        assert_eq!(arena.bump.allocated_bytes(), 0);
    }

    #[test]
    fn lent_arenas_nest() {
        Arena::with(|outer| {
            let kept = outer.str("outer");
            Arena::with(|inner| assert_eq!(inner.str("inner"), "inner"));
            assert_eq!((outer.str("again"), kept), ("again", "outer"));
        });
    }
}
