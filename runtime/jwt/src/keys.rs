//! Keys, and the signatures that they make and check. Errors never show a key.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use pipesmith_core::{Result, bail, error};
use rsa::pkcs1::{DecodeRsaPrivateKey, DecodeRsaPublicKey};
use rsa::pkcs1v15;
use rsa::pkcs8::{DecodePrivateKey, DecodePublicKey};
use rsa::signature::SignatureEncoding;
use rsa::signature::{Signer, Verifier};
use sha2::{Sha256, Sha384, Sha512};

/// The hash that an algorithm uses. For elliptic curves it also decides the curve.
#[derive(Clone, Copy)]
pub(crate) enum Strength {
    Sha256,
    Sha384,
    Sha512,
}

pub(crate) trait Signs {
    fn sign(&self, strength: Strength, message: &[u8]) -> Result<Vec<u8>>;
}

pub(crate) trait Verifies {
    fn verifies(&self, strength: Strength, message: &[u8], signature: &[u8]) -> bool;
}

/// Evaluates `$body` with `$hash` naming the hash of a strength.
macro_rules! with_hash {
    ($strength:expr, $hash:ident => $body:expr) => {
        match $strength {
            Strength::Sha256 => {
                type $hash = Sha256;
                $body
            }
            Strength::Sha384 => {
                type $hash = Sha384;
                $body
            }
            Strength::Sha512 => {
                type $hash = Sha512;
                $body
            }
        }
    };
}

pub struct Secret(Vec<u8>);

impl Secret {
    pub fn prepare(secret: &[u8]) -> Result<Self> {
        Ok(Self(secret.to_vec()))
    }

    fn mac<M: Mac + KeyInit>(&self, message: &[u8]) -> Result<M> {
        M::new_from_slice(&self.0).map(|mac| mac.chain_update(message)).map_err(|cause| error!("{cause}"))
    }
}

impl Signs for Secret {
    fn sign(&self, strength: Strength, message: &[u8]) -> Result<Vec<u8>> {
        with_hash!(strength, H => Ok(self.mac::<Hmac<H>>(message)?.finalize().into_bytes().to_vec()))
    }
}

impl Verifies for Secret {
    fn verifies(&self, strength: Strength, message: &[u8], signature: &[u8]) -> bool {
        with_hash!(strength, H => self.mac::<Hmac<H>>(message).is_ok_and(|mac| mac.verify_slice(signature).is_ok()))
    }
}

pub struct RsaPrivateKey(rsa::PrivateKey);

impl RsaPrivateKey {
    pub fn prepare(pem: &[u8]) -> Result<Self> {
        let read = |der: &[u8]| {
            DecodeRsaPrivateKey::from_pkcs1_der(der)
                .ok()
                .or_else(|| DecodePrivateKey::from_pkcs8_der(der).ok())
        };
        from_pem(pem, "an RSA private key", read).map(Self)
    }
}

impl Signs for RsaPrivateKey {
    fn sign(&self, strength: Strength, message: &[u8]) -> Result<Vec<u8>> {
        let signature =
            with_hash!(strength, H => pkcs1v15::SigningKey::<H>::new(self.0.clone()).try_sign(message));
        signature
            .map(|signature| signature.to_vec())
            .map_err(|_| error!("the key is too short for this algorithm"))
    }
}

pub struct RsaPublicKey(rsa::PublicKey);

impl RsaPublicKey {
    pub fn prepare(pem: &[u8]) -> Result<Self> {
        let read = |der: &[u8]| {
            DecodePublicKey::from_public_key_der(der)
                .ok()
                .or_else(|| DecodeRsaPublicKey::from_pkcs1_der(der).ok())
        };
        from_pem(pem, "an RSA public key", read).map(Self)
    }
}

impl Verifies for RsaPublicKey {
    fn verifies(&self, strength: Strength, message: &[u8], signature: &[u8]) -> bool {
        with_hash!(strength, H => accepts::<pkcs1v15::Signature>(&pkcs1v15::VerifyingKey::<H>::new(self.0.clone()), message, signature))
    }
}

pub enum EcPrivateKey {
    P256(p256::ecdsa::SigningKey),
    P384(p384::ecdsa::SigningKey),
    P521(p521::ecdsa::SigningKey),
}

impl EcPrivateKey {
    pub fn prepare(pem: &[u8]) -> Result<Self> {
        from_pem(pem, "an EC private key", |der| {
            let p256 = || p256::SecretKey::from_der(der).ok().map(|key| Self::P256(key.into()));
            let p384 = || p384::SecretKey::from_der(der).ok().map(|key| Self::P384(key.into()));
            let p521 = || p521::SecretKey::from_der(der).ok().map(|key| Self::P521(key.into()));
            p256().or_else(p384).or_else(p521)
        })
    }
}

impl Signs for EcPrivateKey {
    fn sign(&self, strength: Strength, message: &[u8]) -> Result<Vec<u8>> {
        Ok(match (self, strength) {
            (Self::P256(key), Strength::Sha256) => {
                Signer::<p256::ecdsa::Signature>::sign(key, message).to_vec()
            }
            (Self::P384(key), Strength::Sha384) => {
                Signer::<p384::ecdsa::Signature>::sign(key, message).to_vec()
            }
            (Self::P521(key), Strength::Sha512) => {
                Signer::<p521::ecdsa::Signature>::sign(key, message).to_vec()
            }
            _ => bail!("the key is on the wrong curve: ES256 needs P-256, ES384 P-384 and ES512 P-521"),
        })
    }
}

pub enum EcPublicKey {
    P256(p256::ecdsa::VerifyingKey),
    P384(p384::ecdsa::VerifyingKey),
    P521(p521::ecdsa::VerifyingKey),
}

impl EcPublicKey {
    pub fn prepare(pem: &[u8]) -> Result<Self> {
        fn read<K: DecodePublicKey>(der: &[u8]) -> Option<K> {
            K::from_public_key_der(der).ok()
        }
        from_pem(pem, "an EC public key", |der| {
            read(der)
                .map(Self::P256)
                .or_else(|| read(der).map(Self::P384))
                .or_else(|| read(der).map(Self::P521))
        })
    }
}

impl Verifies for EcPublicKey {
    fn verifies(&self, strength: Strength, message: &[u8], signature: &[u8]) -> bool {
        match (self, strength) {
            (Self::P256(key), Strength::Sha256) => accepts::<p256::ecdsa::Signature>(key, message, signature),
            (Self::P384(key), Strength::Sha384) => accepts::<p384::ecdsa::Signature>(key, message, signature),
            (Self::P521(key), Strength::Sha512) => accepts::<p521::ecdsa::Signature>(key, message, signature),
            _ => false,
        }
    }
}

fn accepts<S: SignatureEncoding>(key: &dyn Verifier<S>, message: &[u8], signature: &[u8]) -> bool {
    S::try_from(signature).is_ok_and(|signature| key.verify(message, &signature).is_ok())
}

/// The first block that `read` accepts. Labels are ignored, and so is the indentation that a config gives a key.
fn from_pem<K>(pem: &[u8], wanted: &str, read: impl Fn(&[u8]) -> Option<K>) -> Result<K> {
    let pem = String::from_utf8_lossy(pem);
    let mut blocks = pem
        .split("-----")
        .flat_map(|body| BASE64_STANDARD.decode(body.split_whitespace().collect::<String>()));
    blocks.find_map(|der| read(&der)).ok_or_else(|| error!("the signing secret is not {wanted} in PEM"))
}

#[cfg(test)]
mod tests {
    use rsa::BoxedUint;
    use rsa::pkcs8::{EncodePrivateKey, EncodePublicKey};

    use super::*;

    fn pem(der: &[u8]) -> Vec<u8> {
        format!("-----BEGIN KEY-----\n  {}\n  -----END KEY-----", BASE64_STANDARD.encode(der)).into_bytes()
    }

    fn assert_pair(strength: Strength, private: &dyn Signs, public: &dyn Verifies) {
        let signature = private.sign(strength, b"ebb").unwrap();
        assert!(public.verifies(strength, b"ebb", &signature));
        assert!(!public.verifies(strength, b"flow", &signature));
        assert!(!public.verifies(strength, b"ebb", b""));
    }

    #[test]
    fn each_curve_signs_and_verifies() {
        macro_rules! check {
            ($curve:ident, $bytes:literal, $strength:ident) => {
                let key = $curve::SecretKey::from_slice(&[1; $bytes]).unwrap();
                let private = EcPrivateKey::prepare(&pem(&key.to_sec1_der().unwrap())).unwrap();
                let public =
                    EcPublicKey::prepare(&pem(key.public_key().to_public_key_der().unwrap().as_bytes()));
                assert_pair(Strength::$strength, &private, &public.unwrap());
            };
        }
        check!(p256, 32, Sha256);
        check!(p384, 48, Sha384);
        check!(p521, 66, Sha512);
    }

    #[test]
    fn rsa_signs_and_verifies() {
        // The primes 2^512 - 569 and 2^512 - 629.
        let prime = |below: u16| {
            BoxedUint::from_be_slice_vartime(&[&[0xff; 62][..], &below.wrapping_neg().to_be_bytes()].concat())
        };
        let key = rsa::PrivateKey::from_p_q(prime(569), prime(629), 65_537_u32.into()).unwrap();
        let private = RsaPrivateKey::prepare(&pem(key.to_pkcs8_der().unwrap().as_bytes())).unwrap();
        let public = pem(key.to_public_key().to_public_key_der().unwrap().as_bytes());
        assert_pair(Strength::Sha384, &private, &RsaPublicKey::prepare(&public).unwrap());
        assert!(RsaPrivateKey::prepare(&public).is_err());
    }
}
