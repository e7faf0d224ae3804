//! What the scanner asks of an instruction set, and an answer that needs none.

use super::first;

pub(super) const LANES: usize = 64;

/// A few bytes, no two of which have the same low six bits.
pub(super) struct ByteSet<const N: usize> {
    members: [u8; N],
    /// Each member, in the lane that its low six bits name. No other byte finds itself here.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only AVX-512 looks bytes up"))]
    pub(super) table: [u8; LANES],
}

impl<const N: usize> ByteSet<N> {
    pub(super) const fn new(members: [u8; N]) -> Self {
        let (mut table, mut index) = ([0; LANES], 0);
        table[0] = 1;
        while index < N {
            table[members[index] as usize % LANES] = members[index];
            index += 1;
        }
        Self { members, table }
    }
}

/// Operations on a block of 64 bytes. Bit `n` of a mask stands for byte `n`.
pub(super) trait Kernel: Copy {
    type Block: Copy;

    fn load(self, bytes: &[u8; LANES]) -> Self::Block;

    /// Loads fewer than 64 bytes, padded with spaces.
    #[inline(always)]
    fn load_partial(self, bytes: &[u8]) -> Self::Block {
        let mut padded = [b' '; LANES];
        padded[..bytes.len()].copy_from_slice(bytes);
        self.load(&padded)
    }

    fn equal(self, block: Self::Block, byte: u8) -> u64;

    /// The bytes below `bound` when both are read as signed, which includes all that are not ASCII.
    fn less(self, block: Self::Block, bound: u8) -> u64;

    fn non_ascii(self, block: Self::Block) -> u64;

    #[inline(always)]
    fn any_of<const N: usize>(self, block: Self::Block, set: &ByteSet<N>) -> u64 {
        let mut mask = 0;
        for byte in set.members {
            mask |= self.equal(block, byte);
        }
        mask
    }

    /// The places with an odd number of set bits at or below them.
    #[inline(always)]
    fn running_parity(self, mask: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(mask, |parity, shift| parity ^ parity << shift)
    }

    /// Lists the bytes in `mask`, and their places counted from `base`. What follows them is unspecified.
    fn compress(
        self,
        block: Self::Block,
        mask: u64,
        base: u32,
        bytes: &mut [u8; LANES],
        places: &mut [u32; LANES],
    );
}

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Kernel for Portable {
    type Block = [u8; LANES];

    #[inline(always)]
    fn load(self, bytes: &[u8; LANES]) -> Self::Block {
        *bytes
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        mask_of(block, |lane| lane == byte)
    }

    #[inline(always)]
    fn less(self, block: Self::Block, bound: u8) -> u64 {
        mask_of(block, |lane| lane.cast_signed() < bound.cast_signed())
    }

    #[inline(always)]
    fn non_ascii(self, block: Self::Block) -> u64 {
        mask_of(block, |lane| !lane.is_ascii())
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, block: Self::Block, set: &ByteSet<N>) -> u64 {
        mask_of(block, |lane| set.members.iter().fold(false, |any, &byte| any | (lane == byte)))
    }

    #[inline(always)]
    fn compress(
        self,
        block: Self::Block,
        mut mask: u64,
        base: u32,
        bytes: &mut [u8; LANES],
        places: &mut [u32; LANES],
    ) {
        // Eight at a time, needed or not: fewer turns of the loop are easier to predict.
        for (bytes, places) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(places.as_chunks_mut::<8>().0) {
            for (byte, place) in bytes.iter_mut().zip(places) {
                let lane = first(mask) % LANES;
                (*byte, *place) = (block[lane], base + lane as u32);
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
    }
}

/// The compiler vectorises the tests, and a multiplication gathers eight of their results into a byte.
#[inline(always)]
fn mask_of(mut block: [u8; LANES], test: impl Fn(u8) -> bool) -> u64 {
    block.iter_mut().for_each(|lane| *lane = test(*lane).into());
    let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    block.as_chunks().0.iter().rfold(0, |mask, flags| mask << 8 | gather(flags))
}
