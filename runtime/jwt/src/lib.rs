//! Bloblang's JSON Web Token methods.

mod keys;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
pub use keys::{EcPrivateKey, EcPublicKey, RsaPrivateKey, RsaPublicKey, Secret};
use keys::{Signs, Strength, Verifies};
use pipesmith_core::json::{self, Style};
use pipesmith_core::{Arena, Result, Value, bail, error};

macro_rules! algorithms {
    ($($name:literal at $strength:ident: $sign:ident($private:ty), $parse:ident($public:ty);)+) => {$(
        pub fn $sign<'a>(arena: &'a Arena, claims: Value<'a>, key: &$private) -> Result<Value<'a>> {
            sign(arena, claims, $name, Strength::$strength, key)
        }

        pub fn $parse<'a>(arena: &'a Arena, token: Value<'a>, key: &$public) -> Result<Value<'a>> {
            parse(arena, token, $name, Strength::$strength, key)
        }
    )+};
}

algorithms! {
    "ES256" at Sha256: sign_es256(EcPrivateKey), parse_es256(EcPublicKey);
    "ES384" at Sha384: sign_es384(EcPrivateKey), parse_es384(EcPublicKey);
    "ES512" at Sha512: sign_es512(EcPrivateKey), parse_es512(EcPublicKey);
    "HS256" at Sha256: sign_hs256(Secret), parse_hs256(Secret);
    "HS384" at Sha384: sign_hs384(Secret), parse_hs384(Secret);
    "HS512" at Sha512: sign_hs512(Secret), parse_hs512(Secret);
    "RS256" at Sha256: sign_rs256(RsaPrivateKey), parse_rs256(RsaPublicKey);
    "RS384" at Sha384: sign_rs384(RsaPrivateKey), parse_rs384(RsaPublicKey);
    "RS512" at Sha512: sign_rs512(RsaPrivateKey), parse_rs512(RsaPublicKey);
}

fn sign<'a>(
    arena: &'a Arena,
    claims: Value<'a>,
    algorithm: &str,
    strength: Strength,
    key: &dyn Signs,
) -> Result<Value<'a>> {
    let mut payload = Vec::new();
    json::write_styled(
        Value::Object(claims.as_object()?),
        Style { escape_html: true, indent: None },
        &mut payload,
    )?;
    let header = format!(r#"{{"alg":"{algorithm}","typ":"JWT"}}"#);
    let signed = format!("{}.{}", BASE64.encode(header), BASE64.encode(payload));
    let signature = BASE64.encode(key.sign(strength, signed.as_bytes())?);
    Ok(arena.string(format!("{signed}.{signature}").as_bytes()))
}

fn parse<'a>(
    arena: &'a Arena,
    token: Value<'a>,
    algorithm: &str,
    strength: Strength,
    key: &dyn Verifies,
) -> Result<Value<'a>> {
    let token = token.as_text()?;
    let [header, claims, signature] = token.splitn(4, |&byte| byte == b'.').collect::<Vec<_>>()[..] else {
        bail!("a token has three parts, separated by dots");
    };
    let decode = |part| {
        BASE64
            .decode(part)
            .map(|bytes| arena.bytes(&bytes))
            .map_err(|_| error!("a part of the token is not base64"))
    };
    if !json::parse(decode(header)?, arena)?
        .get(b"alg")
        .is_some_and(|stated| Value::str(algorithm).equals(stated))
    {
        bail!("the token is not signed by {algorithm}");
    }
    if !key.verifies(strength, &token[..header.len() + 1 + claims.len()], decode(signature)?) {
        bail!("the token's signature doesn't match the key");
    }
    json::parse(decode(claims)?, arena)?.as_object().map(Value::Object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_as_other_libraries_do_and_trusts_only_its_own_algorithm_and_key() {
        let (arena, secret) = (Arena::new(), Secret::prepare(b"kelp").unwrap());
        let claims = json::parse(br#"{"sub":"pilot"}"#, &arena).unwrap();
        let token = sign_hs256(&arena, claims, &secret).unwrap();
        assert!(token.as_text().unwrap().ends_with(b".879SwlxO5pMLm3e7PT634wQJ8zte0YF-oXQygauqnN0"));
        assert!(parse_hs256(&arena, token, &secret).unwrap().equals(claims));
        assert!(parse_hs384(&arena, token, &secret).is_err());
        assert!(parse_hs256(&arena, token, &Secret::prepare(b"wrack").unwrap()).is_err());
        assert!(parse_hs256(&arena, Value::str("eyJhbGciOiJub25lIn0.e30."), &secret).is_err());
    }
}
