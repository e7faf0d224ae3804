//! UUIDs.

use pipesmith_core::{Arena, Result, Value, error};
use sha1::{Digest, Sha1};

use crate::sequence::Sequence;
use crate::{HEX, now_millis, random};

pub fn uuid_v4(arena: &Arena) -> Result<Value<'_>> {
    Ok(written(arena, 4, &random::bytes::<16>()?))
}

pub fn uuid_v5<'a>(arena: &'a Arena, target: Value<'a>, namespace: Option<&[u8]>) -> Result<Value<'a>> {
    if matches!(target, Value::Null) {
        return Ok(target);
    }
    let namespace = namespace.map_or(Some(0), |name| namespace_named(str::from_utf8(name).ok()?));
    let namespace = namespace.ok_or_else(|| error!("the namespace must be dns, url, oid, x500 or a UUID"))?;
    Ok(written(
        arena,
        5,
        &Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(target.as_text()?).finalize(),
    ))
}

pub fn uuid_v7<'a>(arena: &'a Arena, time: Option<Value<'a>>) -> Result<Value<'a>> {
    static SEQUENCE: Sequence = Sequence::new();
    let mut id: [u8; 16] = random::bytes()?;
    let millis = if let Some(time) = time {
        pipesmith_time::unix_milli(arena, time)?.as_int()? as u64
    } else {
        let (millis, count) = SEQUENCE.next(now_millis());
        id[6..8].copy_from_slice(&(count as u16).to_be_bytes());
        millis
    };
    id[..6].copy_from_slice(&millis.to_be_bytes()[2..]);
    Ok(written(arena, 7, &id))
}

fn namespace_named(name: &str) -> Option<u128> {
    let standard = |number: u128| Some(0x6ba7_b810_9dad_11d1_80b4_00c0_4fd4_30c8 + (number << 96));
    match name {
        "dns" | "DNS" => standard(0),
        "url" | "URL" => standard(1),
        "oid" | "OID" => standard(2),
        "x500" | "X500" => standard(4),
        _ => {
            let braced = name.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
            let groups = braced.or(name.strip_prefix("urn:uuid:")).unwrap_or(name).split('-');
            let lengths = || groups.clone().map(str::len);
            let well_formed = (lengths().eq([32]) || lengths().eq([8, 4, 4, 4, 12])) && !name.contains('+');
            u128::from_str_radix(&groups.collect::<String>(), 16).ok().filter(|_| well_formed)
        }
    }
}

/// The first 16 of `bytes`, stamped with the version and the variant.
fn written<'a>(arena: &'a Arena, version: u8, bytes: &[u8]) -> Value<'a> {
    let mut text = arena.vec(36);
    for (index, &byte) in bytes[..16].iter().enumerate() {
        let byte = match index {
            6 => version << 4 | byte & 0x0f,
            8 => 0x80 | byte & 0x3f,
            _ => byte,
        };
        if matches!(index, 4 | 6 | 8 | 10) {
            text.push(b'-');
        }
        text.extend([byte >> 4, byte & 0x0f].map(|nibble| HEX[usize::from(nibble)]));
    }
    Value::String(text.into_bump_slice())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_is_a_word_or_a_uuid() {
        let arena = Arena::new();
        let of = |namespace: &str| uuid_v5(&arena, Value::str("tide.example"), Some(namespace.as_bytes()));
        for namespace in ["dns", "6ba7b810-9dad-11d1-80b4-00c04fd430c8", "{6BA7B8109DAD11D180B400C04FD430C8}"]
        {
            assert!(
                of(namespace).unwrap().equals(Value::str("880b6a9a-cd16-5831-988f-7b48a8827d2d")),
                "{namespace}"
            );
        }
        assert!(of("6ba7b810").is_err());
    }

    #[test]
    fn version_7_sorts_in_order_of_making() {
        let arena = Arena::new();
        assert!((0..100).map(|_| uuid_v7(&arena, None).unwrap().as_text().unwrap()).is_sorted());
    }
}
