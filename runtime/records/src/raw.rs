//! The `raw` converter, which is also how every key is stored.

use pipesmith_core::{Result, error};

/// A primitive as bytes: UTF-8 text, a big-endian number, a bool in a byte's lowest bit.
pub trait Raw: Sized {
    fn from_raw(bytes: &[u8]) -> Result<Self>;
    fn write_raw(&self, out: &mut Vec<u8>);
}

/// Decodes a record's key.
pub fn read_key<K: Raw>(key: Option<&[u8]>) -> Result<Option<K>> {
    key.map(K::from_raw).transpose().map_err(|error| error.context("the key"))
}

/// Passes on a key as it is stored, if it can be decoded.
pub fn check_key<K: Raw>(key: Option<&[u8]>) -> Result<Option<&[u8]>> {
    read_key::<K>(key).map(|_| key)
}

/// Encodes a record's key.
pub fn write_key<K: Raw>(key: Option<K>) -> Option<Vec<u8>> {
    key.map(|key| {
        let mut bytes = Vec::new();
        key.write_raw(&mut bytes);
        bytes
    })
}

fn exactly<const LENGTH: usize>(bytes: &[u8], name: &str) -> Result<[u8; LENGTH]> {
    bytes.try_into().map_err(|_| error!("a raw {name} has a length of {LENGTH}, not {}", bytes.len()))
}

macro_rules! numbers {
    ($($number:ident),*) => {$(
        impl Raw for $number {
            fn from_raw(bytes: &[u8]) -> Result<Self> {
                exactly(bytes, stringify!($number)).map(Self::from_be_bytes)
            }

            fn write_raw(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_be_bytes());
            }
        }
    )*};
}

numbers!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

impl Raw for bool {
    fn from_raw(bytes: &[u8]) -> Result<Self> {
        exactly(bytes, "bool").map(|[byte]| byte & 1 == 1)
    }

    fn write_raw(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }
}

impl Raw for String {
    fn from_raw(bytes: &[u8]) -> Result<Self> {
        str::from_utf8(bytes)
            .map(str::to_owned)
            .map_err(|cause| error!("a raw string must be UTF-8: {cause}"))
    }

    fn write_raw(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
    }
}

impl Raw for Vec<u8> {
    fn from_raw(bytes: &[u8]) -> Result<Self> {
        Ok(bytes.to_vec())
    }

    fn write_raw(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}
