//! Encodings, compression, hashes and ciphers.

use pipesmith_core::bail;
use pipesmith_dialects::names::{AesMode, Compression, Hash, Polynomial, Scheme};

use super::checks::{refuse, refuse_if, warn};
use super::{Builtin, Kinds, Objection, Parameter, Passed, Preset};
use crate::bloblang::ast::Expr;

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

fn string(argument: &Option<Expr>) -> Option<&[u8]> {
    argument.as_ref()?.as_bytes()
}

fn iv_fits_mode(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    match string(&arguments[0]).map(AesMode::prepare).zip(string(&arguments[2])) {
        Some((Ok(AesMode::Gcm), iv)) if iv.len() != 12 => {
            Err(Objection::Doomed("the `iv` for gcm has 12 bytes".into()))
        }
        Some((Ok(mode), iv)) => {
            refuse_if(mode != AesMode::Gcm && iv.len() != 16, &format!("the `iv` for {mode} has 16 bytes"))
        }
        _ => Ok(()),
    }
}

fn hmac_has_key(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let keyed = string(&arguments[0]).is_some_and(|algorithm| algorithm.starts_with(b"hmac"));
    let missing = arguments[1].is_none() || string(&arguments[1]) == Some(b"");
    refuse_if(keyed && missing, "an HMAC needs a `key`, as the second argument")
}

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
    method("decrypt_aes", "aes::decrypt", "Reverses `encrypt_aes`.").takes(AES).checked(iv_fits_mode).example(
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
        .checked(iv_fits_mode)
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
    .checked(hmac_has_key)
    .example(r#"root = content().hash("crc32").encode("hex")"#, "tide", "be56230c"),
];
