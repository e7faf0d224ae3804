//! `hash`.

use crc::{Algorithm, CRC_32_ISCSI, CRC_32_ISO_HDLC, Crc};
use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use pipesmith_core::{Arena, Result, Value, error};
use pipesmith_dialects::names::{Hash, Polynomial};
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};
use twox_hash::XxHash64;

static IEEE: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
static CASTAGNOLI: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);
static KOOPMAN: Crc<u32> = Crc::<u32>::new(&Algorithm { poly: 0x741b_8cd7, ..CRC_32_ISO_HDLC });

pub fn hash<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    algorithm: &Hash,
    key: Option<&[u8]>,
    polynomial: &[u8],
) -> Result<Value<'a>> {
    let data = target.as_text()?;
    Ok(Value::Bytes(match algorithm {
        Hash::Md5 => arena.bytes(&Md5::digest(data)),
        Hash::Sha1 => arena.bytes(&Sha1::digest(data)),
        Hash::Sha256 => arena.bytes(&Sha256::digest(data)),
        Hash::Sha512 => arena.bytes(&Sha512::digest(data)),
        Hash::HmacSha1 => keyed::<Hmac<Sha1>>(arena, key, data)?,
        Hash::HmacSha256 => keyed::<Hmac<Sha256>>(arena, key, data)?,
        Hash::HmacSha512 => keyed::<Hmac<Sha512>>(arena, key, data)?,
        Hash::Crc32 => arena.bytes(&crc32(polynomial)?.checksum(data).to_be_bytes()),
        Hash::Fnv32 => Value::Uint(fnv32(data).into()).to_text(arena)?,
        Hash::XxHash64 => Value::Uint(XxHash64::oneshot(0, data)).to_text(arena)?,
    }))
}

fn keyed<'a, M: Mac + KeyInit>(arena: &'a Arena, key: Option<&[u8]>, data: &[u8]) -> Result<&'a [u8]> {
    let mac = key.filter(|key| !key.is_empty()).and_then(|key| M::new_from_slice(key).ok());
    let mac = mac.ok_or_else(|| error!("an HMAC needs a key, as the second argument"))?;
    Ok(arena.bytes(&mac.chain_update(data).finalize().into_bytes()))
}

fn crc32(polynomial: &[u8]) -> Result<&'static Crc<u32>> {
    Ok(match Polynomial::prepare(polynomial).map_err(|cause| cause.context("polynomial"))? {
        Polynomial::Ieee => &IEEE,
        Polynomial::Castagnoli => &CASTAGNOLI,
        Polynomial::Koopman => &KOOPMAN,
    })
}

fn fnv32(data: &[u8]) -> u32 {
    data.iter().fold(0x811c_9dc5, |hash: u32, &byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_standard_check_values() {
        let arena = Arena::new();
        let check = |algorithm, key, polynomial: &str| {
            hash(&arena, Value::str("123456789"), &algorithm, key, polynomial.as_bytes())
                .and_then(Value::as_text)
        };
        assert_eq!(check(Hash::Crc32, None, "IEEE").unwrap(), 0xcbf4_3926_u32.to_be_bytes());
        assert_eq!(check(Hash::Crc32, None, "Castagnoli").unwrap(), 0xe306_9283_u32.to_be_bytes());
        assert_eq!(check(Hash::Crc32, None, "Koopman").unwrap(), 0x2d3d_d0ae_u32.to_be_bytes());
        assert_eq!(check(Hash::Fnv32, None, "").unwrap(), 0x2414_8816_u32.to_string().as_bytes());
        assert_eq!(check(Hash::Sha256, None, "").unwrap()[..4], 0x15e2_b0d3_u32.to_be_bytes());
        assert!(check(Hash::HmacSha1, Some(b""), "").is_err());
    }
}
