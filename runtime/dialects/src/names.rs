//! The names by which a mapping chooses an algorithm.

use pipesmith_core::{Result, bail, choices};

/// Declares choices that can be a method's prepared argument.
macro_rules! names {
    ($(pub enum $name:ident { $($variant:ident = $text:literal),+ $(,)? })+) => {$(
        choices! { pub enum $name { $($variant = $text),+ } }

        impl $name {
            pub fn prepare(name: &[u8]) -> Result<Self> {
                String::from_utf8_lossy(name).parse()
            }
        }
    )+};
}

names! {
    pub enum Compression {
        Bzip2 = "bzip2", Flate = "flate", Gzip = "gzip", Lz4 = "lz4", Pgzip = "pgzip", Snappy = "snappy",
        Zlib = "zlib", Zstd = "zstd",
    }
    pub enum Scheme {
        Ascii85 = "ascii85", Base64 = "base64", Base64RawUrl = "base64rawurl", Base64Url = "base64url",
        Hex = "hex", Z85 = "z85",
    }
    pub enum Polynomial { Castagnoli = "Castagnoli", Ieee = "IEEE", Koopman = "Koopman" }
    pub enum AesMode { Cbc = "cbc", Ctr = "ctr", Gcm = "gcm", Ofb = "ofb" }
    pub enum UlidEncoding { Crockford = "crockford", Hex = "hex" }
    pub enum RandomSource { Fast = "fast_random", Secure = "secure_random" }
}

choices! {
    pub enum Hash {
        Crc32 = "crc32", Fnv32 = "fnv32", HmacSha1 = "hmac_sha1", HmacSha256 = "hmac_sha256",
        HmacSha512 = "hmac_sha512", Md5 = "md5", Sha1 = "sha1", Sha256 = "sha256", Sha512 = "sha512",
        XxHash64 = "xxhash64",
    }
}

impl Hash {
    /// The keyed algorithms may also be spelt with a hyphen.
    pub fn prepare(name: &[u8]) -> Result<Self> {
        String::from_utf8_lossy(name).replace("hmac-", "hmac_").parse()
    }
}

impl Compression {
    pub fn check_compresses(self) -> Result<()> {
        if self == Self::Bzip2 {
            bail!("bzip2 can only be decompressed; compress with gzip or zstd");
        }
        Ok(())
    }
}
