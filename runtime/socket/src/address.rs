//! Addresses, in Go's forms.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use pipesmith_connector::loopback_for_localhost;
use pipesmith_core::{Result, error};
use socket2::{SockAddr, Socket, TcpKeepalive, Type};

use crate::Network;

/// How soon a silent connection is probed, so that a dead peer is noticed.
const KEEPALIVE: Duration = Duration::from_secs(15);

pub struct Address {
    pub network: Network,
    /// A Unix socket's path, or else the host, which may be empty.
    pub name: String,
    port: u16,
}

impl Address {
    pub fn parse(network: Network, text: &str) -> Result<Self> {
        if network == Network::Unix {
            return Ok(Self { network, name: text.to_owned(), port: 0 });
        }
        let parts = text.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) = parts.ok_or_else(|| error!("`address` must be HOST:PORT"))?;
        Ok(Self { network, name: host.trim_matches(['[', ']']).to_owned(), port })
    }

    /// Makes a socket for each place that this may mean, until `start` succeeds on one.
    pub fn open(&self, start: impl Fn(&Socket, &SockAddr) -> io::Result<()>) -> io::Result<Socket> {
        let kind = if self.network == Network::Udp { Type::DGRAM } else { Type::STREAM };
        let mut outcome = Err(io::Error::other("the name has no address"));
        for place in self.places()? {
            outcome = Socket::new(place.domain(), kind, None)
                .and_then(|socket| start(&socket, &place).map(|()| socket));
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    fn places(&self) -> io::Result<Vec<SockAddr>> {
        if self.network == Network::Unix {
            let path =
                self.name.strip_prefix('@').map_or_else(|| self.name.clone(), |name| format!("\0{name}"));
            return Ok(vec![SockAddr::unix(path)?]);
        }
        if self.name.is_empty() {
            let everywhere = [IpAddr::V6(Ipv6Addr::UNSPECIFIED), IpAddr::V4(Ipv4Addr::UNSPECIFIED)];
            return Ok(everywhere.map(|ip| SocketAddr::new(ip, self.port).into()).into());
        }
        let mut places = Vec::from_iter((loopback_for_localhost(&self.name), self.port).to_socket_addrs()?);
        places.sort_by_key(SocketAddr::is_ipv6);
        Ok(places.into_iter().map(SockAddr::from).collect())
    }

    /// Sets what every connection should have.
    pub fn tune(&self, connection: &Socket) -> io::Result<()> {
        if matches!(self.network, Network::Tcp | Network::Tls) {
            connection.set_tcp_nodelay(true)?;
            connection
                .set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE))?;
        }
        Ok(())
    }
}
