//! A server's certificate, and what it asks of its clients'.

use std::sync::Arc;

use pipesmith_core::{Result, bail, error};
use pipesmith_tls::rustls::client::danger::HandshakeSignatureValid;
use pipesmith_tls::rustls::crypto::{
    WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
};
use pipesmith_tls::rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use pipesmith_tls::rustls::server::WebPkiClientVerifier;
use pipesmith_tls::rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use pipesmith_tls::rustls::{DigitallySignedStruct, DistinguishedName, Error, ServerConfig, SignatureScheme};
use pipesmith_tls::{Identity, Settings, provider};

pub struct Tls {
    pub cert_file: String,
    pub key_file: String,
    pub self_signed: bool,
    pub client_auth: ClientAuth,
}

pipesmith_core::choices! {
    pub enum ClientAuth {
        No = "no",
        Request = "request",
        RequireAny = "require_any",
        RequireValid = "require_valid",
        VerifyIfGiven = "verify_if_given",
    }
}

impl Tls {
    pub(super) fn config(self) -> Result<ServerConfig> {
        let (chain, key) = if !self.cert_file.is_empty() || !self.key_file.is_empty() {
            Identity { cert_file: self.cert_file, key_file: self.key_file, ..Identity::default() }.load()?
        } else if self.self_signed {
            let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]);
            let made = made.map_err(|cause| error!("cannot make a certificate: {cause}"))?;
            (vec![made.cert.der().clone()], PrivateKeyDer::Pkcs8(made.signing_key.serialize_der().into()))
        } else {
            bail!("the network `tls` needs tls.cert_file and tls.key_file, or tls.self_signed");
        };
        let verifier = verifier(self.client_auth)?;
        let builder = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let config = builder
            .and_then(|builder| builder.with_client_cert_verifier(verifier).with_single_cert(chain, key));
        let mut config = config.map_err(|cause| error!("cannot use the TLS certificate: {cause}"))?;
        // A client that only writes never reads them, so its close would be a reset that loses messages.
        config.send_tls13_tickets = 0;
        Ok(config)
    }
}

fn verifier(auth: ClientAuth) -> Result<Arc<dyn ClientCertVerifier>> {
    let algorithms = provider().signature_verification_algorithms;
    match auth {
        ClientAuth::No => Ok(WebPkiClientVerifier::no_client_auth()),
        ClientAuth::Request => Ok(Arc::new(AnyClient { algorithms, is_required: false })),
        ClientAuth::RequireAny => Ok(Arc::new(AnyClient { algorithms, is_required: true })),
        ClientAuth::RequireValid | ClientAuth::VerifyIfGiven => {
            let roots = Arc::new(Settings::default().roots()?);
            let builder =
                WebPkiClientVerifier::builder_with_provider(roots, provider()).clear_root_hint_subjects();
            let builder =
                if auth == ClientAuth::VerifyIfGiven { builder.allow_unauthenticated() } else { builder };
            builder.build().map_err(|cause| error!("tls.client_auth: {cause}"))
        }
    }
}

/// Takes any certificate, and still checks that the client holds its key.
#[derive(Debug)]
struct AnyClient {
    algorithms: WebPkiSupportedAlgorithms,
    is_required: bool,
}

impl ClientCertVerifier for AnyClient {
    fn client_auth_mandatory(&self) -> bool {
        self.is_required
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
