//! Bloblang's unique identifiers.

mod random;
mod sequence;
mod uuid;

use pipesmith_core::{Arena, Result, Value, bail, error};
pub use pipesmith_dialects::names::{RandomSource, UlidEncoding};
use sequence::Sequence;
pub use uuid::{uuid_v4, uuid_v5, uuid_v7};

const BASE62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const CROCKFORD: &[u8] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const HEX: &[u8] = b"0123456789abcdef";
const URL_SAFE: &[u8] = b"_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const NANOID_LENGTH: i64 = 21;
const KSUID_EPOCH_SECONDS: u64 = 1_400_000_000;
const SNOWFLAKE_EPOCH_MILLIS: u64 = 1_288_834_974_657;

fn now_millis() -> u64 {
    (pipesmith_time::clock() / 1_000_000) as u64
}

/// Writes a big-endian number as `length` digits of `alphabet`.
fn spell<'a>(arena: &'a Arena, number: &mut [u8], alphabet: &[u8], length: usize) -> Value<'a> {
    let digits = arena.filled(length, 0);
    for digit in digits.iter_mut().rev() {
        let mut remainder = 0;
        for byte in &mut *number {
            let dividend = remainder << 8 | usize::from(*byte);
            (*byte, remainder) = ((dividend / alphabet.len()) as u8, dividend % alphabet.len());
        }
        *digit = alphabet[remainder];
    }
    Value::String(digits)
}

pub fn ksuid(arena: &Arena) -> Result<Value<'_>> {
    let mut id: [u8; 20] = random::bytes()?;
    id[..4].copy_from_slice(&((now_millis() / 1000).wrapping_sub(KSUID_EPOCH_SECONDS) as u32).to_be_bytes());
    Ok(spell(arena, &mut id, BASE62, 27))
}

pub fn ulid<'a>(arena: &'a Arena, encoding: &UlidEncoding, source: &RandomSource) -> Result<Value<'a>> {
    let mut id = match source {
        RandomSource::Secure => random::bytes()?,
        RandomSource::Fast => fastrand::u128(..).to_be_bytes(),
    };
    id[..6].copy_from_slice(&now_millis().to_be_bytes()[2..]);
    Ok(match encoding {
        UlidEncoding::Crockford => spell(arena, &mut id, CROCKFORD, 26),
        UlidEncoding::Hex => spell(arena, &mut id, HEX, 32),
    })
}

pub fn snowflake(arena: &Arena, node: i64) -> Result<Value<'_>> {
    static SEQUENCE: Sequence = Sequence::new();
    let node @ 0..1024 = node as u64 else { bail!("a node ID is from 0 to 1023, not {node}") };
    let (millis, count) = SEQUENCE.next(now_millis());
    // From the top: the time, ten bits of node and twelve of count.
    Value::Uint(millis.saturating_sub(SNOWFLAKE_EPOCH_MILLIS) << 22 | node << 12 | count)
        .to_text(arena)
        .map(Value::String)
}

pub fn nanoid<'a>(arena: &'a Arena, length: Option<i64>, alphabet: Option<&[u8]>) -> Result<Value<'a>> {
    if alphabet.is_some() && length.is_none_or(|length| length == 0) {
        bail!("an alphabet needs a length, of 1 or more");
    }
    let length = usize::try_from(length.unwrap_or(NANOID_LENGTH))
        .map_err(|_| error!("the length can't be negative"))?;
    let alphabet = alphabet.unwrap_or(URL_SAFE);
    if !(1..=255).contains(&alphabet.len()) {
        bail!("an alphabet has 1 to 255 bytes");
    }
    arena.reserve(length.saturating_mul(size_of::<char>()))?;
    let letters: Vec<char> = String::from_utf8_lossy(alphabet).chars().collect();
    // Draws past the end are thrown away, so that no letter is likelier than another.
    let mask = letters.len().next_power_of_two() - 1;
    let (mut id, mut missing) = (String::new(), length);
    while missing > 0 {
        let draws: [u8; 32] = random::bytes()?;
        for &letter in draws.iter().filter_map(|&draw| letters.get(usize::from(draw) & mask)).take(missing) {
            id.push(letter);
            missing -= 1;
        }
    }
    Ok(arena.string(id.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_greatest_ids_have_their_known_spellings() {
        let arena = Arena::new();
        assert!(spell(&arena, &mut [255; 20], BASE62, 27).equals(Value::str("aWgEPTl1tmebfsQzFP4bxwgy80V")));
        assert!(
            spell(&arena, &mut [255; 16], CROCKFORD, 26).equals(Value::str("7ZZZZZZZZZZZZZZZZZZZZZZZZZ"))
        );
    }

    #[test]
    fn nanoids_count_characters_and_check_their_arguments() {
        let arena = Arena::new();
        assert!(nanoid(&arena, Some(40), Some("ø".as_bytes())).unwrap().equals(Value::str(&"ø".repeat(40))));
        assert_eq!(nanoid(&arena, None, None).unwrap().as_text().unwrap().len(), 21);
        for (length, alphabet) in
            [(Some(-1), None), (Some(i64::MAX), None), (None, Some(&b"ab"[..])), (Some(1), Some(b""))]
        {
            assert!(nanoid(&arena, length, alphabet).is_err());
        }
    }
}
