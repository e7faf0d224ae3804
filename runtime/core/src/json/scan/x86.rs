//! The scanner's kernels for x86-64. A value of either type proves that this processor has its instructions.

// Instructions that are chosen at run time can only be reached through `unsafe`.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::sync::LazyLock;

use super::kernel::{ByteSet, Kernel, LANES, Portable};
use super::{Tape, lowest};
use crate::Result;

macro_rules! kernel {
    ($name:ident needs $($feature:tt),+) => {
        #[derive(Clone, Copy)]
        pub(super) struct $name(());

        impl $name {
            #[inline]
            pub(super) fn detect() -> Option<Self> {
                static PRESENT: LazyLock<bool> = LazyLock::new(|| $(is_x86_feature_detected!($feature))&&+);
                PRESENT.then_some(Self(()))
            }

            #[inline]
            pub(super) fn scan(self, input: &[u8], tape: &mut Tape) -> Result<()> {
                $(#[target_feature(enable = $feature)])+
                fn scan(kernel: $name, input: &[u8], tape: &mut Tape) -> Result<()> {
                    tape.scan_with(kernel, input)
                }
                // SAFETY: `detect` found these very features.
                unsafe { scan(self, input, tape) }
            }
        }
    };
}

kernel!(Avx2 needs "avx2", "bmi1", "bmi2", "lzcnt", "popcnt", "pclmulqdq");
kernel!(
    Avx512 needs "avx512f", "avx512bw", "avx512vbmi", "avx512vbmi2",
    "bmi1", "bmi2", "lzcnt", "popcnt", "pclmulqdq"
);

/// A carry-less multiplication by all ones adds each bit to every bit above it.
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn running_parity(mask: u64) -> u64 {
    let product = _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(mask.cast_signed()), _mm_set1_epi8(-1));
    _mm_cvtsi128_si64(product).cast_unsigned()
}

impl Avx2 {
    /// The top bit of each byte.
    #[inline(always)]
    fn mask(self, low: __m256i, high: __m256i) -> u64 {
        // SAFETY: `self` proves AVX2.
        let (low, high) = unsafe { (_mm256_movemask_epi8(low), _mm256_movemask_epi8(high)) };
        u64::from(high.cast_unsigned()) << 32 | u64::from(low.cast_unsigned())
    }
}

impl Kernel for Avx2 {
    type Block = [__m256i; 2];

    #[inline(always)]
    fn load(self, bytes: &[u8; LANES]) -> Self::Block {
        // SAFETY: both types are 64 plain bytes.
        unsafe { transmute(*bytes) }
    }

    #[inline(always)]
    fn equal(self, [low, high]: Self::Block, byte: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let byte = _mm256_set1_epi8(byte.cast_signed());
            self.mask(_mm256_cmpeq_epi8(low, byte), _mm256_cmpeq_epi8(high, byte))
        }
    }

    #[inline(always)]
    fn less(self, [low, high]: Self::Block, bound: u8) -> u64 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let bound = _mm256_set1_epi8(bound.cast_signed());
            self.mask(_mm256_cmpgt_epi8(bound, low), _mm256_cmpgt_epi8(bound, high))
        }
    }

    #[inline(always)]
    fn non_ascii(self, [low, high]: Self::Block) -> u64 {
        self.mask(low, high)
    }

    #[inline(always)]
    fn running_parity(self, mask: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe { running_parity(mask) }
    }

    #[inline(always)]
    fn compress(
        self,
        block: Self::Block,
        mask: u64,
        base: u32,
        bytes: &mut [u8; LANES],
        places: &mut [u32; LANES],
    ) {
        // SAFETY: both types are 64 plain bytes.
        let block = unsafe { transmute::<Self::Block, [u8; LANES]>(block) };
        Portable.compress(block, mask, base, bytes, places);
    }
}

/// Each lane's own number.
const LANE_NUMBERS: [u8; LANES] = {
    let (mut numbers, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        numbers[lane] = lane as u8;
        lane += 1;
    }
    numbers
};

impl Kernel for Avx512 {
    type Block = __m512i;

    #[inline(always)]
    fn load(self, bytes: &[u8; LANES]) -> Self::Block {
        // SAFETY: both types are 64 plain bytes.
        unsafe { transmute(*bytes) }
    }

    #[inline(always)]
    fn load_partial(self, bytes: &[u8]) -> Self::Block {
        let spaces = self.load(&[b' '; LANES]);
        // SAFETY: `self` proves AVX-512, and a masked load touches only the lanes in its mask.
        unsafe { _mm512_mask_loadu_epi8(spaces, lowest(bytes.len()), bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn equal(self, block: Self::Block, byte: u8) -> u64 {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte.cast_signed())) }
    }

    #[inline(always)]
    fn less(self, block: Self::Block, bound: u8) -> u64 {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_cmplt_epi8_mask(block, _mm512_set1_epi8(bound.cast_signed())) }
    }

    #[inline(always)]
    fn non_ascii(self, block: Self::Block) -> u64 {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_movepi8_mask(block) }
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, block: Self::Block, set: &ByteSet<N>) -> u64 {
        // SAFETY: `self` proves AVX-512 with VBMI.
        unsafe { _mm512_cmpeq_epi8_mask(block, _mm512_permutexvar_epi8(block, self.load(&set.table))) }
    }

    #[inline(always)]
    fn running_parity(self, mask: u64) -> u64 {
        // SAFETY: `self` proves PCLMULQDQ.
        unsafe { running_parity(mask) }
    }

    #[inline(always)]
    fn compress(
        self,
        block: Self::Block,
        mask: u64,
        base: u32,
        bytes: &mut [u8; LANES],
        places: &mut [u32; LANES],
    ) {
        // SAFETY: `self` proves AVX-512 with VBMI2. The stores fill `bytes`, and quarters of `places`.
        unsafe {
            _mm512_storeu_si512(bytes.as_mut_ptr().cast(), _mm512_maskz_compress_epi8(mask, block));
            let mut lanes = _mm512_maskz_compress_epi8(mask, self.load(&LANE_NUMBERS));
            let base = _mm512_set1_epi32(base.cast_signed());
            for (index, quarter) in places.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                if index == 2 && mask.count_ones() <= 32 {
                    break;
                }
                let widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(lanes));
                _mm512_storeu_si512(quarter.as_mut_ptr().cast(), _mm512_add_epi32(widened, base));
                lanes = _mm512_alignr_epi32::<4>(lanes, lanes);
            }
        }
    }
}
