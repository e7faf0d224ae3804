//! Recognises a document that fits from its tokens. Where that is not plain to see, the answer is no.

use pipesmith_core::json::View;

use crate::shape::{Member, Shape, integer, position};
use crate::verdict;

/// Without an exponent, a number of this many bytes is within the range of every float.
const SHORT_NUMBER: usize = 38;

#[inline(always)]
pub(crate) fn fits(shape: &Shape, value: View) -> bool {
    match (shape, value.kind()) {
        (Shape::String, b'"') | (Shape::Bool, b't' | b'f') | (Shape::Null | Shape::Option(_), b'n') => true,
        (Shape::Integer { min, max, .. }, b'-' | b'0'..=b'9') => {
            integer(value.source()).is_some_and(|number| (*min..=*max).contains(&number))
        }
        _ => fits_within(shape, value),
    }
}

fn fits_within(shape: &Shape, value: View) -> bool {
    match (shape, value.kind()) {
        (Shape::Option(inner), _) => fits(inner, value),
        (Shape::List(item), b'[') => value.items().all(|each| fits(item, each)),
        (Shape::Object(members), b'{') => object_fits(members, value),
        (Shape::Float { .. }, b'-' | b'0'..=b'9') if is_plain(value.source()) => true,
        (Shape::Float { .. } | Shape::Pair(..) | Shape::Tagged(_) | Shape::Untagged(_), _) => {
            value.decode().is_ok_and(|value| verdict::fit(shape, value).is_ok())
        }
        _ => false,
    }
}

fn is_plain(number: &[u8]) -> bool {
    number.len() <= SHORT_NUMBER && number.iter().all(|byte| !byte.is_ascii_alphabetic())
}

/// Takes the members as many at a time as a word has bits, to note which were seen.
fn object_fits(members: &[Member], object: View) -> bool {
    members.chunks(u64::BITS as usize).all(|members| {
        let mut unseen = u64::MAX >> (u64::BITS as usize - members.len());
        for (key, value) in object.entries() {
            let Some(index) = position(members, key) else { continue };
            if !fits(members[index].shape, value) {
                return false;
            }
            unseen &= !(1 << index);
        }
        let may_be_missing = |(index, member): (usize, &Member)| {
            unseen & (1 << index) == 0 || matches!(member.shape, Shape::Option(_))
        };
        unseen == 0 || members.iter().enumerate().all(may_be_missing)
    })
}
