//! `random_int`, which gives the sequence that Go's `math/rand` does for the same seed.
//!
//! That is an additive lagged Fibonacci generator. Go mixes the seed with a table: the generator's own
//! state after 7.8e12 steps. Here that state is computed, by jumping ahead.

use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use pipesmith_core::{Arena, Result, Value, bail};

use crate::Query;
use crate::conversions::to_whole;

const LONG_LAG: usize = 607;
const SHORT_LAG: usize = 273;
const WARM_UP_STEPS: u64 = 7_800_000_000_000;

type Words = [u64; LONG_LAG];

/// The state of one `random_int()`, which is seeded by its first call.
#[derive(Default)]
pub struct Random(OnceLock<Box<Mutex<Generator>>>);

pub fn random_int<'a>(
    _: &'a Arena,
    state: &Random,
    seed: Option<Query<'_, 'a>>,
    min: i64,
    max: i64,
) -> Result<Value<'a>> {
    if min < 0 || max < min || max == i64::MAX {
        bail!("`min` and `max` must be in order, from 0 to {}", i64::MAX - 1);
    }
    let generator = match state.0.get() {
        Some(generator) => generator,
        None => {
            let seed = seed.map_or(Ok(0), |seed| to_whole(seed(Value::Null)?));
            let seed = seed.map_err(|error| error.context("`seed`"))?;
            state.0.get_or_init(|| Box::new(Mutex::new(Generator::new(seed))))
        }
    };
    let offset = generator.lock().unwrap_or_else(PoisonError::into_inner).below(min.abs_diff(max) + 1);
    Ok(Value::Int(min + offset.cast_signed()))
}

struct Generator {
    words: Words,
    steps: u64,
}

/// Where the word made by the step with this number, counted from 1, is kept.
fn slot(step: u64) -> usize {
    (2 * LONG_LAG - SHORT_LAG - (step % LONG_LAG as u64) as usize) % LONG_LAG
}

impl Generator {
    fn new(seed: i128) -> Self {
        static WARM: LazyLock<Words> = LazyLock::new(|| jump(&seed_words(1, 10), WARM_UP_STEPS));
        let words = seed_words(seed, 20);
        Self { words: std::array::from_fn(|index| words[index] ^ WARM[index]), steps: 0 }
    }

    fn next(&mut self) -> u64 {
        self.steps += 1;
        let here = slot(self.steps);
        self.words[here] = self.words[here].wrapping_add(self.words[(here + SHORT_LAG) % LONG_LAG]);
        self.words[here]
    }

    /// Uniform, by passing over the 63-bit numbers that follow the last whole multiple of `bound`.
    fn below(&mut self, bound: u64) -> u64 {
        const RANGE: u64 = 1 << 63;
        loop {
            let number = self.next() % RANGE;
            if number < RANGE - RANGE % bound {
                return number % bound;
            }
        }
    }
}

/// Each word overlays three numbers from Park and Miller's generator, `shift` bits apart.
fn seed_words(seed: i128, shift: u32) -> Words {
    const MODULUS: u64 = (1 << 31) - 1;
    const INSTEAD_OF_ZERO: u64 = 89_482_311;
    const DISCARDED: usize = 20;
    let first =
        Some(seed.rem_euclid(MODULUS.into()) as u64).filter(|&seed| seed != 0).unwrap_or(INSTEAD_OF_ZERO);
    let mut numbers =
        std::iter::successors(Some(first), |last| Some(last * 48_271 % MODULUS)).skip(1 + DISCARDED);
    std::array::from_fn(|_| numbers.by_ref().take(3).fold(0, |word, number| word << shift ^ number))
}

/// The words after so many steps. Each is a fixed sum of early ones, whose weights are the
/// coefficients of x^steps modulo the recurrence.
fn jump(words: &Words, steps: u64) -> Words {
    let mut weights = [0; LONG_LAG];
    weights[0] = 1;
    for bit in (0..u64::BITS - steps.leading_zeros()).rev() {
        weights = squared(&weights, (steps >> bit & 1) as usize);
    }
    let mut early: Vec<u64> = (1..=LONG_LAG as u64).map(|step| words[slot(step)]).collect();
    for next in LONG_LAG..2 * LONG_LAG {
        early.push(early[next - LONG_LAG].wrapping_add(early[next - SHORT_LAG]));
    }
    let mut jumped = [0; LONG_LAG];
    for (step, window) in (steps + 1..).zip(early.windows(LONG_LAG).take(LONG_LAG)) {
        let terms = window.iter().zip(weights).map(|(word, weight)| word.wrapping_mul(weight));
        jumped[slot(step)] = terms.fold(0, u64::wrapping_add);
    }
    jumped
}

/// The square of a polynomial, times x^shift, modulo the recurrence.
fn squared(polynomial: &Words, shift: usize) -> Words {
    let mut product = [0_u64; 2 * LONG_LAG];
    for (power, &left) in polynomial.iter().enumerate().filter(|(_, left)| **left != 0) {
        for (sum, &right) in product[power + shift..].iter_mut().zip(polynomial) {
            *sum = sum.wrapping_add(left.wrapping_mul(right));
        }
    }
    for power in (LONG_LAG..product.len()).rev() {
        for lag in [SHORT_LAG, LONG_LAG] {
            product[power - lag] = product[power - lag].wrapping_add(product[power]);
        }
    }
    std::array::from_fn(|power| product[power])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jumping_is_stepping() {
        let mut stepped = Generator { words: seed_words(7, 20), steps: 0 };
        let jumped = jump(&stepped.words, 5000);
        for _ in 0..5000 {
            stepped.next();
        }
        assert_eq!(jumped, stepped.words);
    }

    #[test]
    fn the_sequence_is_gos() {
        let (arena, state) = (Arena::new(), Random::default());
        let next = || random_int(&arena, &state, None, 0, i64::MAX - 1).unwrap().as_int().unwrap();
        assert_eq!([next(), next()], [8_717_895_732_742_165_505, 2_259_404_117_704_393_152]);
    }
}
