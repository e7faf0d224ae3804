//! A declared type as static data.

use crate::properties::{Properties, head_of};

pub enum Shape {
    Null,
    Bool,
    Integer {
        name: &'static str,
        min: i128,
        max: i128,
    },
    Float {
        name: &'static str,
        max: f64,
    },
    String,
    Option(&'static Shape),
    List(&'static Shape),
    Pair(&'static Shape, &'static Shape),
    /// Keys that it doesn't declare may hold anything.
    Object(&'static Properties),
    /// `"name"` or `{"name": payload}`.
    Tagged(&'static [Member]),
    /// The payload of any one variant.
    Untagged(&'static [Member]),
}

/// A property or a variant.
pub struct Member {
    pub(crate) name: &'static str,
    pub(crate) shape: &'static Shape,
    pub(crate) keep: Keep,
    pub(crate) head: u64,
}

/// What a check does with a property's value, as `Selected` does with a key's.
#[derive(Clone, Copy)]
pub(crate) enum Keep {
    Nothing,
    Slot(usize),
    Deferred(usize),
}

impl Member {
    pub const fn new(name: &'static str, shape: &'static Shape) -> Self {
        Self { name, shape, keep: Keep::Nothing, head: head_of(name) }
    }

    pub const fn slot(self, slot: usize) -> Self {
        Self { keep: Keep::Slot(slot), ..self }
    }

    pub const fn deferred(self, slot: usize) -> Self {
        Self { keep: Keep::Deferred(slot), ..self }
    }
}

/// A number's text as an integer, which has no point and no exponent. Magnitudes saturate beyond 64 bits.
#[inline]
pub(crate) fn integer(text: &[u8]) -> Option<i128> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let add = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    let magnitude = digits.iter().try_fold(0, add).map_or(i128::MAX, i128::from);
    Some(if digits.len() < text.len() { -magnitude } else { magnitude })
}
