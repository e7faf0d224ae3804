//! A server's certificate, and what it asks of its clients'.

use std::sync::Arc;

use pipesmith_core::{Result, bail, error};
use pipesmith_tls::rustls::ServerConfig;
use pipesmith_tls::rustls::pki_types::PrivateKeyDer;
use pipesmith_tls::rustls::server::WebPkiClientVerifier;
use pipesmith_tls::rustls::server::danger::ClientCertVerifier;
use pipesmith_tls::{AnyClient, Identity, Settings, provider};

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
        let mut config = pipesmith_tls::server(chain, key, verifier(self.client_auth)?)?;
        // A client that only writes never reads session tickets, so its close would be a reset that loses messages.
        config.send_tls13_tickets = 0;
        Ok(config)
    }
}

fn verifier(auth: ClientAuth) -> Result<Arc<dyn ClientCertVerifier>> {
    match auth {
        ClientAuth::No => Ok(WebPkiClientVerifier::no_client_auth()),
        ClientAuth::Request => Ok(Arc::new(AnyClient::optional())),
        ClientAuth::RequireAny => Ok(Arc::new(AnyClient::required())),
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
