//! Encodings, compression, hashes and ciphers.

use pipesmith_core::bail;
use pipesmith_dialects::names::{AesMode, Compression, Hash, Polynomial, Scheme};

use super::checks::{refuse, warn};
use super::{Builtin, Kinds, Parameter, Passed, Preset};

const SCHEME: Parameter = Parameter::new("scheme", Passed::Prepared("encoding::Scheme"))
    .checked(|name| refuse(name, Scheme::prepare));
const ALGORITHM: Parameter = Parameter::new("algorithm", Passed::Prepared("compress::Algorithm"));
const AES: &[Parameter] = &[
    Parameter::new("scheme", Passed::Prepared("aes::Mode")).checked(|name| refuse(name, AesMode::prepare)),
    Parameter::new("key", Passed::Prepared("aes::Key")).checked(|key| {
        refuse(key, |key| match key.len() {
            16 | 24 | 32 => Ok(()),
            length => bail!("an AES key has 16, 24 or 32 bytes, not {length}"),
        })
    }),
    Parameter::new("iv", Passed::String),
];
const HASHED_SECRET: Parameter = Parameter::new("hashed_secret", Passed::String);

const fn method(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT, runtime, summary).gives(Kinds::BYTES)
}

pub const ALL: &[Builtin] = &[
    method("compare_argon2", "passwords::compare_argon2", "Whether the text is the secret behind an Argon2 hash.")
        .takes(&[HASHED_SECRET])
        .gives(Kinds::BOOL)
        .example(
            r#"root = this.word.compare_argon2("$argon2id$v=19$m=16,t=1,p=1$LsTgYyaUsTs$tURmuOzRfMGd8DQVCWg5PQ")"#,
            r#"{"word":"heron"}"#,
            "true",
        ),
    method("compare_bcrypt", "passwords::compare_bcrypt", "Whether the text is the secret behind a bcrypt hash.")
        .takes(&[HASHED_SECRET])
        .gives(Kinds::BOOL)
        .example(
            r#"root = this.word.compare_bcrypt("$2b$04$wvq3/002EOFWipBx4LwazOlvIn4KeP8aGfwK5FxFJcASGM.ETANua")"#,
            r#"{"word":"heron"}"#,
            "true",
        ),
    method("compress", "compress::methods::compress", "Compresses with `flate`, `gzip`, `lz4`, `pgzip`, `snappy`, `zlib` or `zstd`.")
        .takes(&[
            ALGORITHM.checked(|name| refuse(name, |name| Compression::prepare(name)?.check_compresses())),
            Parameter::new("level", Passed::Int).or(Preset::Int(-1)),
        ])
        .example(r#"root = content().repeat(100).compress("gzip").length() < 100"#, "tide", "true"),
    method("decode", "encoding::decode", "Reverses `encode`.")
        .takes(&[SCHEME])
        .example(r#"root = content().decode("base64")"#, "dGlkZQ==", "tide"),
    method("decompress", "compress::methods::decompress", "Reverses `compress`, and also reads `bzip2`.")
        .takes(&[ALGORITHM.checked(|name| refuse(name, Compression::prepare))])
        .example(r#"root = content().decode("hex").decompress("snappy")"#, "040c74696465", "tide"),
    method("decrypt_aes", "aes::decrypt", "Reverses `encrypt_aes`.").takes(AES).example(
        r#"root = content().decode("hex").decrypt_aes("ctr", "a sixteen-B key.", "a sixteen-B IV..")"#,
        "2db6f4d2",
        "tide",
    ),
    method("encode", "encoding::encode", "Encodes as `ascii85`, `base64`, `base64rawurl`, `base64url`, `hex` or `z85`.")
        .takes(&[SCHEME])
        .gives(Kinds::STRING)
        .example(r#"root = content().encode("hex")"#, "tide", "74696465"),
    method("encrypt_aes", "aes::encrypt", "Encrypts in the mode `cbc` (with no padding), `ctr`, `gcm` or `ofb`.")
        .takes(AES)
        .gives(Kinds::STRING)
        .example(
            r#"root = content().encrypt_aes("ctr", "a sixteen-B key.", "a sixteen-B IV..").encode("hex")"#,
            "tide",
            "2db6f4d2",
        ),
    method(
        "hash",
        "encoding::hash",
        "Hashes with `crc32`, `md5`, `sha1`, `sha256` or `sha512`; with a key, `hmac_sha1`, `hmac_sha256` or \
         `hmac_sha512`; or, giving decimal digits, `fnv32` or `xxhash64`.",
    )
    .takes(&[
        Parameter::new("algorithm", Passed::Prepared("encoding::Hash")).checked(|name| refuse(name, Hash::prepare)),
        Parameter::new("key", Passed::String).optional(),
        Parameter::new("polynomial", Passed::String)
            .or(Preset::String("IEEE"))
            .checked(|name| warn(name, Polynomial::prepare)),
    ])
    .example(r#"root = content().hash("crc32").encode("hex")"#, "tide", "be56230c"),
];
