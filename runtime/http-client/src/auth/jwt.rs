//! A JSON Web Token of fixed claims, signed once.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use pipesmith_core::json::{self, Style};
use pipesmith_core::{Arena, Entry, Result, Value, bail, error};
use pipesmith_tls::rustls::SignatureScheme;
use pipesmith_tls::rustls::pki_types::PrivateKeyDer;
use pipesmith_tls::rustls::pki_types::pem::PemObject;

pub struct Jwt {
    pub enabled: bool,
    pub private_key_file: String,
    pub signing_method: String,
    /// An object, as JSON.
    pub claims: String,
    /// Likewise.
    pub headers: String,
}

impl Jwt {
    pub(super) fn token(&self) -> Result<String> {
        let standard =
            [Entry::new(b"alg", Value::str(&self.signing_method)), Entry::new(b"typ", Value::str("JWT"))];
        let signed = format!("{}.{}", encoded(&standard, &self.headers)?, encoded(&[], &self.claims)?);
        Ok(format!("{signed}.{}", BASE64.encode(self.signature(signed.as_bytes())?)))
    }

    /// TLS signs with the same algorithms, so its library serves.
    fn signature(&self, signed: &[u8]) -> Result<Vec<u8>> {
        let (method, file) = (&self.signing_method, &self.private_key_file);
        let scheme = match method.as_str() {
            "RS256" => SignatureScheme::RSA_PKCS1_SHA256,
            "RS384" => SignatureScheme::RSA_PKCS1_SHA384,
            "RS512" => SignatureScheme::RSA_PKCS1_SHA512,
            "EdDSA" => SignatureScheme::ED25519,
            _ => bail!("`signing_method` must be RS256, RS384, RS512 or EdDSA"),
        };
        let pem =
            std::fs::read(file).map_err(|cause| error!("cannot read private_key_file {file}: {cause}"))?;
        let key = PrivateKeyDer::from_pem_slice(&pem).ok();
        let key = key.and_then(|key| pipesmith_tls::provider().key_provider.load_private_key(key).ok());
        let Some(signer) = key.and_then(|key| key.choose_scheme(&[scheme])) else {
            bail!(
                "{file} holds no key for {method}; it must be unencrypted PEM, and for RSA of 2048 to 4096 bits"
            );
        };
        signer.sign(signed).map_err(|cause| error!("{cause}"))
    }
}

fn encoded(standard: &[Entry], object: &str) -> Result<String> {
    let (arena, mut text) = (Arena::new(), Vec::new());
    let entries = standard.iter().chain(json::parse(object.as_bytes(), &arena)?.as_object()?);
    json::write_styled(arena.object(entries.copied()), Style { escape_html: true, indent: None }, &mut text)?;
    Ok(BASE64.encode(text))
}
