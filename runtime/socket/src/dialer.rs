//! Connects to a server.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_core::{Result, bail, error};
use pipesmith_tls::rustls::pki_types::ServerName;
use pipesmith_tls::rustls::{ClientConfig, ClientConnection};

use crate::Network;
use crate::address::Address;
use crate::stream::Stream;

/// For the connection, and then for the handshake.
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct Dialer {
    /// For logs.
    pub service: String,
    address: Address,
    tls: Option<(Arc<ClientConfig>, ServerName<'static>)>,
}

impl Dialer {
    pub fn new(network: Network, text: &str, settings: &pipesmith_tls::Settings) -> Result<Self> {
        let address = Address::parse(network, text)?;
        let mut tls = None;
        if settings.enabled {
            if network == Network::Udp {
                bail!("there is no TLS over udp");
            }
            let host =
                if network == Network::Unix || address.name.is_empty() { "localhost" } else { &address.name };
            let name = ServerName::try_from(host.to_owned()).map_err(|cause| error!("`address`: {cause}"))?;
            tls = Some((Arc::new(settings.client()?), name));
        }
        Ok(Self { service: format!("the {network} socket {text}"), address, tls })
    }

    pub fn dial(&self) -> Result<Stream> {
        let mut socket = self.address.open(|socket, place| match place.is_unix() {
            true => socket.connect(place),
            false => socket.connect_timeout(place, TIMEOUT),
        })?;
        self.address.tune(&socket)?;
        let Some((config, name)) = &self.tls else { return Ok(Stream { socket, tls: None }) };
        let mut tls =
            ClientConnection::new(Arc::clone(config), name.clone()).map_err(|cause| error!("{cause}"))?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        while tls.is_handshaking() {
            tls.complete_io(&mut socket).map_err(|cause| error!("the TLS handshake failed: {cause}"))?;
        }
        socket.set_read_timeout(None)?;
        Ok(Stream { socket, tls: Some(tls.into()) })
    }
}
