//! Bloblang's password hash comparisons.

use argon2::{Argon2, Params, PasswordHash, PasswordVerifier, password_hash};
use pipesmith_core::{Arena, Result, Value, bail, error};

// A hash states how much work checking it takes, and may come from a message. Past these it would take minutes.
const MAX_BCRYPT_COST: u32 = 20;
const MAX_ARGON2_KIB_PASSES: u64 = 1 << 26;

pub fn compare_bcrypt<'a>(_: &'a Arena, target: Value<'a>, hash: &[u8]) -> Result<Value<'a>> {
    let hash = String::from_utf8_lossy(hash);
    let malformed = |_| error!("the hashed secret is not a bcrypt hash");
    if hash.parse::<bcrypt::HashParts>().map_err(malformed)?.get_cost() > MAX_BCRYPT_COST {
        bail!("the hash's cost is above the limit of {MAX_BCRYPT_COST}");
    }
    bcrypt::verify(target.as_text()?, &hash).map(Value::Bool).map_err(malformed)
}

pub fn compare_argon2<'a>(arena: &'a Arena, target: Value<'a>, hash: &[u8]) -> Result<Value<'a>> {
    let malformed =
        || error!("the hashed secret is not an Argon2 hash, such as $argon2id$v=19$m=..,t=..,p=..$salt$hash");
    let hash = PasswordHash::new(&String::from_utf8_lossy(hash))
        .ok()
        .filter(|hash| hash.hash.is_some())
        .ok_or_else(malformed)?;
    let work = Params::try_from(&hash).map_err(|_| malformed())?;
    arena.reserve(work.block_count().saturating_mul(1024))?;
    if u64::from(work.m_cost()) * u64::from(work.t_cost()) > MAX_ARGON2_KIB_PASSES {
        bail!("the hash's m times t is above the limit of {MAX_ARGON2_KIB_PASSES}");
    }
    match Argon2::default().verify_password(target.as_text()?, &hash) {
        Ok(()) => Ok(Value::Bool(true)),
        Err(password_hash::Error::PasswordInvalid) => Ok(Value::Bool(false)),
        Err(_) => Err(malformed()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARGON2: &str = "$argon2id$v=19$m=16,t=1,p=1$LsTgYyaUsTs$tURmuOzRfMGd8DQVCWg5PQ";
    const BCRYPT: &str = "$2b$04$wvq3/002EOFWipBx4LwazOlvIn4KeP8aGfwK5FxFJcASGM.ETANua";

    #[test]
    fn only_the_right_secret_matches() {
        let arena = Arena::new();
        for (secret, matches) in [("heron", true), ("egret", false)] {
            assert!(
                compare_argon2(&arena, Value::str(secret), ARGON2.as_bytes())
                    .unwrap()
                    .equals(Value::Bool(matches))
            );
            assert!(
                compare_bcrypt(&arena, Value::str(secret), BCRYPT.as_bytes())
                    .unwrap()
                    .equals(Value::Bool(matches))
            );
        }
    }

    #[test]
    fn malformed_and_exorbitant_hashes_are_errors() {
        let (arena, secret) = (Arena::new(), Value::str("heron"));
        for hash in
            [BCRYPT.into(), ARGON2.replace("m=16", "m=4000000000"), ARGON2.replace("t=1", "t=4000000000")]
        {
            assert!(compare_argon2(&arena, secret, hash.as_bytes()).is_err(), "{hash}");
        }
        for hash in [ARGON2.into(), BCRYPT.replace("$04$", "$31$")] {
            assert!(compare_bcrypt(&arena, secret, hash.as_bytes()).is_err(), "{hash}");
        }
    }
}
