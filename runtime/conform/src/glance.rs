//! Recognises a document that fits from its tokens. Where that is not plain to see, the answer is no.

use pipesmith_core::json::View;

use crate::shape::{Member, Shape, integer, position};
use crate::verdict;

/// Without an exponent, a number of this many bytes is within the range of every float.
const SHORT_NUMBER: usize = 38;
/// Every integer of this many digits is within 63 bits.
const SHORT_INTEGER: usize = 18;

#[inline(always)]
pub(crate) fn fits(shape: &Shape, value: View) -> bool {
    match (shape, value.kind()) {
        (Shape::String, b'"') | (Shape::Bool, b't' | b'f') | (Shape::Null | Shape::Option(_), b'n') => true,
        (Shape::Integer { min, max, .. }, b'-' | b'0'..=b'9') => integer_fits(value.source(), *min, *max),
        (Shape::Object(members), b'{') => object_fits(members, value),
        _ => other_fits(shape, value),
    }
}

fn other_fits(shape: &Shape, value: View) -> bool {
    match (shape, value.kind()) {
        (Shape::Option(inner), _) => fits(inner, value),
        (Shape::List(item), b'[') => value.items().all(|each| fits(item, each)),
        (Shape::Float { .. }, b'-' | b'0'..=b'9') if is_plain(value.source()) => true,
        (Shape::Float { .. } | Shape::Pair(..) | Shape::Tagged(_) | Shape::Untagged(_), _) => {
            value.decode().is_ok_and(|value| verdict::fit(shape, value).is_ok())
        }
        _ => false,
    }
}

#[inline(always)]
fn integer_fits(text: &[u8], min: i128, max: i128) -> bool {
    // Of the bytes in a number, only digits have this bit. Most integers need no more than that to be seen.
    const DIGIT: u8 = 0x10;
    let is_wide = max >= i64::MAX.into() && text.len() <= SHORT_INTEGER;
    is_wide && text.iter().fold(DIGIT, |all, byte| all & byte) != 0
        || integer(text).is_some_and(|number| (min..=max).contains(&number))
}

fn is_plain(number: &[u8]) -> bool {
    number.len() <= SHORT_NUMBER && number.iter().all(|byte| !byte.is_ascii_alphabetic())
}

/// A word has a bit for each member, to note which were seen. A wider object is gone through in several passes.
#[inline(never)]
fn object_fits(members: &[Member], object: View) -> bool {
    let (members, others) = members.split_at(members.len().min(u64::BITS as usize));
    let mut seen = 0u64;
    for (key, value) in object.entries() {
        let Some(index) = position(members, key) else { continue };
        if !fits(members[index].shape, value) {
            return false;
        }
        seen |= 1 << index;
    }
    let is_settled = |(index, member): (usize, &Member)| {
        seen & (1 << index) != 0 || matches!(member.shape, Shape::Option(_))
    };
    (seen.trailing_ones() as usize == members.len() || members.iter().enumerate().all(is_settled))
        && (others.is_empty() || object_fits(others, object))
}
