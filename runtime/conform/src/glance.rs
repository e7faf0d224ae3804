//! Recognises a document that fits from its tokens. Where that is not plain to see, the answer is no.

use pipesmith_core::Value;
use pipesmith_core::json::View;

use crate::properties::{Properties, Seen};
use crate::shape::{Keep, Shape, integer};
use crate::{reading, verdict};

/// Without an exponent, a number of this many bytes is within the range of every float.
const SHORT_NUMBER: usize = 38;

/// On the way, the values of marked properties go to their `slots`.
#[inline(always)]
pub(crate) fn fits<'a>(shape: &Shape, value: View<'_, 'a>, slots: &mut [Value<'a>]) -> bool {
    match (value.kind(), shape) {
        (b'"', Shape::String) => true,
        (b'0'..=b'9', Shape::Integer { max, .. }) if is_small_natural(value, *max as u64) => true,
        (b'{', Shape::Object(properties)) => object_fits(properties, value, slots),
        _ => other_fits(shape, value, slots),
    }
}

#[inline(never)]
fn other_fits<'a>(shape: &Shape, value: View<'_, 'a>, slots: &mut [Value<'a>]) -> bool {
    match (shape, value.kind()) {
        (Shape::Bool, kind) => (kind == b't') | (kind == b'f'),
        (Shape::Null | Shape::Option(_), b'n') => true,
        (Shape::Integer { min, max, .. }, b'-' | b'0'..=b'9') => {
            integer(value.source()).is_some_and(|number| (*min..=*max).contains(&number))
        }
        (Shape::Option(inner), _) => fits(inner, value, slots),
        (Shape::List(item), b'[') => value.items().all(|each| fits(item, each, slots)),
        (Shape::Float { .. }, b'-' | b'0'..=b'9') if is_plain(value.source()) => true,
        (Shape::Float { .. } | Shape::Pair(..) | Shape::Tagged(_) | Shape::Untagged(_), _) => {
            value.reserve().is_ok() && verdict::fit(shape, value.value()).is_ok()
        }
        _ => false,
    }
}

/// Whether a number is only digits, and so few of them that it can't be more than `max`.
#[inline(always)]
pub(crate) fn is_small_natural(number: View, max: u64) -> bool {
    // Of the bytes in a number, only digits have this bit.
    const DIGITS: u128 = u128::from_le_bytes([0x10; 16]);
    let width = number.width();
    let are_digits =
        |bytes: &[u8; 16]| (!u128::from_le_bytes(*bytes) & DIGITS).trailing_zeros() as usize >= 8 * width;
    (max >= i64::MAX as u64 || max >= i32::MAX as u64 && width <= 9)
        && number.rest().first_chunk().is_some_and(are_digits)
}

fn is_plain(number: &[u8]) -> bool {
    number.len() <= SHORT_NUMBER && number.iter().all(|byte| !byte.is_ascii_alphabetic())
}

#[inline(never)]
fn object_fits<'a>(properties: &Properties, object: View<'_, 'a>, slots: &mut [Value<'a>]) -> bool {
    let mut seen = Seen::default();
    for (key, value) in object.entries() {
        let Some((index, member)) = properties.find(key) else { continue };
        let is_fit = match member.keep {
            Keep::Nothing => fits(member.shape, value, slots),
            Keep::Slot(slot) => {
                value.reserve().is_ok() && reading::read(member.shape, value, &mut slots[slot])
            }
            Keep::Deferred(slot) => {
                slots[slot] = value.defer();
                fits(member.shape, value, slots)
            }
        };
        if !(is_fit && seen.insert(index)) {
            return false;
        }
    }
    seen.has_all(properties) || seen.has_required(properties)
}
