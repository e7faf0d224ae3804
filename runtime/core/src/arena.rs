//! The memory that values live in while one message is worked on.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ptr::NonNull;

use bumpalo::Bump;

use crate::{Entry, Error, Result, Value, error, limits, object};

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
        let mut arena = IDLE.take().unwrap_or_default();
        let result = work(&arena);
        arena.reset();
        IDLE.set(Some(arena));
        result
    }

    #[inline]
    pub fn reset(&mut self) {
        if !self.growable.get_mut().is_empty() {
            self.growable.get_mut().clear();
        }
        if self.bump.allocated_bytes() > RETAINED_BYTES {
            self.bump = Bump::new();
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
        if used.saturating_add(bytes) > limits::max_working_bytes() { Err(exhausted()) } else { Ok(()) }
    }

    /// Fails once the arena is past its limit.
    #[inline]
    pub fn check(&self) -> Result<()> {
        self.reserve(0)
    }
}

#[cold]
pub(crate) fn exhausted() -> Error {
    let mebibytes = limits::max_working_bytes() >> 20;
    error!("this message needs more than {mebibytes} MiB of memory; --max-message-bytes raises the limit")
}
