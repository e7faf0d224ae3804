//! TLS settings for network connectors, on rustls.

mod unverified;

use std::sync::Arc;

use pipesmith_core::{Result, bail, error};
pub use rustls;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
pub use unverified::AnyClient;

/// A component's `tls` field.
#[derive(Clone, Default)]
pub struct Settings {
    pub enabled: bool,
    pub skip_cert_verify: bool,
    pub root_cas: String,
    pub root_cas_file: String,
    pub client_certs: Vec<Identity>,
}

/// A certificate chain and its key, each as PEM text or in a file.
#[derive(Clone, Default)]
pub struct Identity {
    pub cert: String,
    pub key: String,
    pub cert_file: String,
    pub key_file: String,
}

impl Settings {
    /// For a connection that is known to use TLS, whatever `enabled` says.
    pub fn client(&self) -> Result<ClientConfig> {
        self.client_checking_name(true)
    }

    /// As [`Self::client`], but a trusted certificate may be for any name.
    pub fn client_for_any_name(&self) -> Result<ClientConfig> {
        self.client_checking_name(false)
    }

    fn client_checking_name(&self, checks_name: bool) -> Result<ClientConfig> {
        let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let builder = builder.map_err(|cause| error!("{cause}"))?;
        let builder = match (!self.skip_cert_verify).then(|| self.roots()).transpose()? {
            Some(roots) if checks_name => builder.with_root_certificates(roots),
            roots => {
                let verifier = unverified::AnyServer::new(roots);
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
        };
        let Some(identity) = self.identity()? else { return Ok(builder.with_no_client_auth()) };
        let (chain, key) = identity.load()?;
        builder.with_client_auth_cert(chain, key).map_err(|cause| error!("tls.client_certs: {cause}"))
    }

    /// The certificate that the client shows, if it has one.
    pub fn identity(&self) -> Result<Option<&Identity>> {
        if self.client_certs.len() > 1 {
            bail!("tls.client_certs: only one certificate is supported; keep the one that this server takes");
        }
        Ok(self.client_certs.first())
    }

    /// The PEM of the authorities that the config names, if it names any.
    pub fn root_pem(&self) -> Result<Option<Vec<u8>>> {
        pem("root_cas", &self.root_cas, &self.root_cas_file)
    }

    /// The authorities that the config names, or else the system's.
    pub fn roots(&self) -> Result<RootCertStore> {
        let mut roots = RootCertStore::empty();
        if let Some(pem) = self.root_pem()? {
            for certificate in certificates("root_cas", &pem)? {
                roots.add(certificate).map_err(|cause| error!("tls.root_cas: {cause}"))?;
            }
            return Ok(roots);
        }
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        // An empty container has none of its own.
        if roots.is_empty() {
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        Ok(roots)
    }
}

impl Identity {
    /// For a server that asks its clients for no certificate.
    pub fn server(&self) -> Result<ServerConfig> {
        let (chain, key) = self.load()?;
        server(chain, key, WebPkiClientVerifier::no_client_auth())
    }

    /// The PEM of the chain, and of the key.
    pub fn pem(&self) -> Result<(Vec<u8>, Vec<u8>)> {
        let both = pem("cert", &self.cert, &self.cert_file)?.zip(pem("key", &self.key, &self.key_file)?);
        both.ok_or_else(|| error!("TLS needs both a certificate and its key"))
    }

    pub fn load(&self) -> Result<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)> {
        let (chain, key) = self.pem()?;
        let key = PrivateKeyDer::from_pem_slice(&key)
            .map_err(|_| error!("the TLS key is not an unencrypted key in PEM"))?;
        Ok((certificates("cert", &chain)?, key))
    }
}

pub fn server(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
    clients: Arc<dyn ClientCertVerifier>,
) -> Result<ServerConfig> {
    ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_client_cert_verifier(clients).with_single_cert(chain, key))
        .map_err(|cause| error!("cannot use the TLS certificate: {cause}"))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange; aws-lc would add minutes to a first build"
)]
pub fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn pem(field: &str, text: &str, file: &str) -> Result<Option<Vec<u8>>> {
    match (text, file) {
        ("", "") => Ok(None),
        (text, "") => Ok(Some(text.into())),
        ("", file) => {
            std::fs::read(file).map(Some).map_err(|cause| error!("cannot read {field}_file {file}: {cause}"))
        }
        _ => bail!("give either {field} or {field}_file, not both"),
    }
}

fn certificates(field: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(pem).collect::<std::result::Result<Vec<_>, _>>();
    found.ok().filter(|found| !found.is_empty()).ok_or_else(|| error!("{field} holds no certificate in PEM"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unusable_settings_name_their_field() {
        let refusal = |settings: Settings| settings.client().unwrap_err().to_string();
        let roots = |root_cas: &str, file: &str| Settings {
            root_cas: root_cas.into(),
            root_cas_file: file.into(),
            ..Settings::default()
        };
        assert_eq!(refusal(roots("text", "")), "root_cas holds no certificate in PEM");
        assert_eq!(refusal(roots("text", "ca.pem")), "give either root_cas or root_cas_file, not both");
        assert!(refusal(roots("", "missing.pem")).starts_with("cannot read root_cas_file missing.pem"));
    }
}
