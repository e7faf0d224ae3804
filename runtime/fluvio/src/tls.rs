//! Connections under a profile's TLS policy.

use std::io;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use fluvio::config::{TlsConfig, TlsPolicy};
use fluvio_future::net::{
    BoxReadConnection, BoxWriteConnection, ConnectionFd, DefaultDomainConnector, DomainConnector,
    TcpDomainConnector, tcp_stream,
};
use futures_rustls::TlsConnector;
use futures_util::AsyncReadExt;
use pipesmith_core::Result;
use pipesmith_tls::rustls::pki_types::ServerName;
use pipesmith_tls::{Identity, Settings};

pub fn connector(policy: &TlsPolicy) -> Result<DomainConnector> {
    let (settings, domain) = match policy {
        TlsPolicy::Disabled => return Ok(Box::new(DefaultDomainConnector::default())),
        TlsPolicy::Anonymous => (Settings { skip_cert_verify: true, ..Settings::default() }, "localhost"),
        TlsPolicy::Verified(config) => (verified(config), config.domain()),
    };
    Ok(Box::new(Secure { tls: Arc::new(settings.client()?).into(), domain: domain.to_owned() }))
}

fn verified(config: &TlsConfig) -> Settings {
    let (mut settings, mut identity) = (Settings::default(), Identity::default());
    match config {
        TlsConfig::Inline(pem) => {
            (settings.root_cas, identity.cert, identity.key) =
                (pem.ca_cert.clone(), pem.cert.clone(), pem.key.clone());
        }
        TlsConfig::Files(paths) => {
            [settings.root_cas_file, identity.cert_file, identity.key_file] =
                [&paths.ca_cert, &paths.cert, &paths.key].map(|path| path.display().to_string());
        }
    }
    Settings { client_certs: vec![identity], ..settings }
}

#[derive(Clone)]
struct Secure {
    tls: TlsConnector,
    domain: String,
}

#[async_trait::async_trait]
impl TcpDomainConnector for Secure {
    async fn connect(
        &self,
        address: &str,
    ) -> io::Result<(BoxWriteConnection, BoxReadConnection, ConnectionFd)> {
        let name = ServerName::try_from(self.domain.clone()).map_err(io::Error::other)?;
        let stream = tcp_stream::stream(address).await?;
        let descriptor = stream.as_raw_fd();
        let (reader, writer) = self.tls.connect(name, stream).await?.split();
        Ok((Box::new(writer), Box::new(reader), descriptor))
    }

    fn new_domain(&self, domain: String) -> DomainConnector {
        Box::new(Self { domain, ..self.clone() })
    }

    fn domain(&self) -> &str {
        &self.domain
    }

    fn clone_box(&self) -> DomainConnector {
        Box::new(self.clone())
    }
}
