//! JSON Web Tokens.

use super::{Builtin, Kinds, Parameter, Passed};

/// Describes the parser and the signer of each algorithm. `$keys` is the macro that writes their examples.
macro_rules! algorithms {
    ($($name:literal with $private:literal and $public:literal, $keys:ident;)+) => {
        &[$(
            Builtin::method(
                concat!("parse_jwt_", $name),
                Kinds::TEXT,
                concat!("jwt::parse_", $name),
                concat!("A token's claims, if it is signed by ", $name, ". Expiry is not checked."),
            )
            .takes(&[Parameter::new("signing_secret", Passed::Prepared($public))])
            .gives(Kinds::OBJECT)
            .example($keys!(parse $name), r#"{"sub":"pilot"}"#, $keys!(parsed)),
            Builtin::method(
                concat!("sign_jwt_", $name),
                Kinds::OBJECT,
                concat!("jwt::sign_", $name),
                concat!("A token of these claims, signed by ", $name, "."),
            )
            .takes(&[Parameter::new("signing_secret", Passed::Prepared($private))])
            .gives(Kinds::STRING)
            .example($keys!(sign $name), r#"{"sub":"pilot"}"#, $keys!(signed)),
        )+]
    };
}

/// The examples for a secret that both sides know.
macro_rules! shared_secret {
    (parse $name:literal) => {
        concat!("root = this.sign_jwt_", $name, r#"("kelp").parse_jwt_"#, $name, r#"("kelp").sub"#)
    };
    (parsed) => {
        "pilot"
    };
    (sign $name:literal) => {
        concat!("root = this.sign_jwt_", $name, r#"("kelp").split(".").index(1)"#)
    };
    (signed) => {
        "eyJzdWIiOiJwaWxvdCJ9"
    };
}

/// The examples for PEM keys, which don't belong in a mapping.
macro_rules! key_pair {
    (parse $name:literal) => {
        concat!("root = this.token.parse_jwt_", $name, r#"(env("JWT_PUBLIC_KEY")).catch("rejected")"#)
    };
    (parsed) => {
        "rejected"
    };
    (sign $name:literal) => {
        concat!("root = this.sign_jwt_", $name, r#"(env("JWT_PRIVATE_KEY")).catch("no key")"#)
    };
    (signed) => {
        "no key"
    };
}

pub const ALL: &[Builtin] = algorithms! {
    "es256" with "jwt::EcPrivateKey" and "jwt::EcPublicKey", key_pair;
    "es384" with "jwt::EcPrivateKey" and "jwt::EcPublicKey", key_pair;
    "es512" with "jwt::EcPrivateKey" and "jwt::EcPublicKey", key_pair;
    "hs256" with "jwt::Secret" and "jwt::Secret", shared_secret;
    "hs384" with "jwt::Secret" and "jwt::Secret", shared_secret;
    "hs512" with "jwt::Secret" and "jwt::Secret", shared_secret;
    "rs256" with "jwt::RsaPrivateKey" and "jwt::RsaPublicKey", key_pair;
    "rs384" with "jwt::RsaPrivateKey" and "jwt::RsaPublicKey", key_pair;
    "rs512" with "jwt::RsaPrivateKey" and "jwt::RsaPublicKey", key_pair;
};
