//! Copies and checks a string in one pass, with instructions that every x86-64 processor has.

// Most strings are short, and for those a call to `memcpy` and checks of capacity cost more than the copy.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

/// Appends `text` in quotes if it is ASCII that needs no escape, and tells whether it was.
#[inline(always)]
pub(super) fn quote_plain(text: &[u8], out: &mut Vec<u8>) -> bool {
    let len = text.len();
    out.reserve(len + 2);
    // SAFETY: `out` has room for the text and two quotes. Each branch copies pieces that lie within the text
    // and together cover it, so every byte is written before the length is raised.
    unsafe {
        let (from, opening) = (text.as_ptr(), out.as_mut_ptr().add(out.len()));
        let to = opening.add(1);
        let special = if len >= 16 {
            let (mut special, mut at) = (special_bytes(copy(from, to, len - 16)), 0);
            while at < len - 16 && special == 0 {
                special = special_bytes(copy(from, to, at));
                at += 16;
            }
            special
        } else if len >= 8 {
            special_bytes(_mm_set_epi64x(copy(from, to, 0), copy(from, to, len - 8)))
        } else if len >= 4 {
            let (head, tail) = (copy(from, to, 0), copy(from, to, len - 4));
            special_bytes(_mm_set_epi32(tail, head, tail, head))
        } else if len > 0 {
            let bytes = [copy(from, to, 0), copy(from, to, len / 2), copy(from, to, len - 1), b' '];
            special_bytes(_mm_set1_epi32(i32::from_le_bytes(bytes)))
        } else {
            0
        };
        if special == 0 {
            opening.write(b'"');
            to.add(len).write(b'"');
            out.set_len(out.len() + len + 2);
        }
        special == 0
    }
}

/// Copies the `T` that lies `at` bytes in, and returns it.
///
/// # Safety
/// Those bytes must be readable in `from`, writable in `to`, and a valid `T`.
#[inline(always)]
unsafe fn copy<T: Copy>(from: *const u8, to: *mut u8, at: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let piece = from.add(at).cast::<T>().read_unaligned();
        to.add(at).cast::<T>().write_unaligned(piece);
        piece
    }
}

/// A bit for each quote, backslash, control character and byte that is not ASCII.
#[inline]
#[target_feature(enable = "sse2")]
fn special_bytes(bytes: __m128i) -> i32 {
    let all = |byte: u8| _mm_set1_epi8(byte.cast_signed());
    let escaped = _mm_or_si128(_mm_cmpeq_epi8(bytes, all(b'"')), _mm_cmpeq_epi8(bytes, all(b'\\')));
    _mm_movemask_epi8(_mm_or_si128(escaped, _mm_cmplt_epi8(bytes, all(b' '))))
}
