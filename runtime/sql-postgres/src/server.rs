//! Connecting and logging in, as a DSN says.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use bytes::BytesMut;
use pipesmith_connector::loopback_for_localhost;
use pipesmith_core::{Result, error};
use pipesmith_dsn::Address;
use pipesmith_dsn::postgres::{Dsn, Mode, Tls};
use pipesmith_sql::{Connection, Database, Failure};
use pipesmith_tls::rustls::pki_types::ServerName;
use pipesmith_tls::rustls::{ClientConfig, ClientConnection, StreamOwned};
use pipesmith_tls::{Identity, Settings};
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use socket2::{SockRef, TcpKeepalive};

use crate::PostgresConnection;
use crate::wire::{Stream, Wire, outage, refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(15);

pub struct Server {
    dsn: Dsn,
    tls: Option<Arc<ClientConfig>>,
}

impl Server {
    pub fn new(dsn: &str) -> Result<Self> {
        let dsn = Dsn::parse(dsn, pipesmith_host::env::var)?;
        let is_plain = dsn.tls.mode == Mode::Disable || matches!(dsn.address, Address::Unix(_));
        Ok(Self { tls: if is_plain { None } else { Some(Arc::new(tls_config(&dsn.tls)?)) }, dsn })
    }

    fn open_tcp(&self, host: &str, port: u16) -> Result<Wire, Failure> {
        let timeout = self.dsn.connect_timeout.unwrap_or(CONNECT_TIMEOUT);
        let socket = dial(loopback_for_localhost(host), port, timeout).map_err(outage)?;
        let stream = socket.try_clone().and_then(|socket| self.secure(socket, host)).map_err(outage)?;
        let wire = self.log_in(Wire::new(stream))?;
        // A statement may take any time.
        socket.set_read_timeout(None).map_err(outage)?;
        Ok(wire)
    }

    fn secure(&self, mut socket: TcpStream, host: &str) -> io::Result<Box<dyn Stream>> {
        let Some(config) = &self.tls else { return Ok(Box::new(socket)) };
        let (mut request, mut answer) = (BytesMut::new(), [0]);
        frontend::ssl_request(&mut request);
        socket.write_all(&request)?;
        // Only this byte is read in the clear, so nothing can be slipped in before the handshake.
        socket.read_exact(&mut answer)?;
        match &answer {
            b"S" => {
                let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
                let client = ClientConnection::new(Arc::clone(config), name).map_err(io::Error::other)?;
                Ok(Box::new(StreamOwned::new(client, socket)))
            }
            b"N" if self.dsn.tls.mode == Mode::Prefer => Ok(Box::new(socket)),
            b"N" => Err(io::Error::other("the server has no TLS; to do without, add `sslmode=disable`")),
            _ => Err(io::Error::other("the server did not answer the request for TLS")),
        }
    }

    fn log_in(&self, mut wire: Wire) -> Result<Wire, Failure> {
        let Dsn { user, password, parameters, .. } = &self.dsn;
        let parameters = parameters.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        wire.send(|out| frontend::startup_message(parameters.chain([("user", user.as_str())]), out))?;
        let mut scram: Option<ScramSha256> = None;
        loop {
            match (wire.receive()?, &mut scram) {
                (Message::AuthenticationCleartextPassword, None) => {
                    wire.send(|out| frontend::password_message(password.as_bytes(), out))?;
                }
                (Message::AuthenticationMd5Password(body), None) => {
                    let hash = md5_hash(user.as_bytes(), password.as_bytes(), body.salt());
                    wire.send(|out| frontend::password_message(hash.as_bytes(), out))?;
                }
                (Message::AuthenticationSasl(_), None) => {
                    let exchange =
                        scram.insert(ScramSha256::new(password.as_bytes(), ChannelBinding::unsupported()));
                    wire.send(|out| frontend::sasl_initial_response(SCRAM_SHA_256, exchange.message(), out))?;
                }
                (Message::AuthenticationSaslContinue(body), Some(exchange)) => {
                    exchange.update(body.data()).map_err(outage)?;
                    wire.send(|out| frontend::sasl_response(exchange.message(), out))?;
                }
                (Message::AuthenticationSaslFinal(body), Some(exchange)) => {
                    exchange.finish(body.data()).map_err(outage)?;
                    scram = None;
                }
                // A server that starts SCRAM must finish it, which proves that it knows the password too.
                (Message::AuthenticationOk | Message::BackendKeyData(_), None) => {}
                (Message::ReadyForQuery(_), None) => return Ok(wire),
                (Message::ErrorResponse(body), _) => {
                    return Err(Failure::Outage(refusal(&body).into_cause()));
                }
                _ => {
                    return Err(Failure::Outage(error!(
                        "the server wants a login other than a password, MD5 or SCRAM"
                    )));
                }
            }
        }
    }
}

impl Database for Server {
    fn name(&self) -> String {
        format!("PostgreSQL at {}", self.dsn.address)
    }

    fn connect(&self) -> Result<Box<dyn Connection>, Failure> {
        let wire = match &self.dsn.address {
            Address::Tcp { host, port } => self.open_tcp(host, *port)?,
            Address::Unix(path) => {
                self.log_in(Wire::new(Box::new(UnixStream::connect(path).map_err(outage)?)))?
            }
        };
        Ok(Box::new(PostgresConnection { wire, is_idle: true }))
    }
}

fn dial(host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
    let mut connected = Err(io::Error::other("the host has no address"));
    for address in (host, port).to_socket_addrs()? {
        connected = connected.or_else(|_| TcpStream::connect_timeout(&address, timeout));
    }
    let socket = connected?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(timeout))?;
    SockRef::from(&socket)
        .set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE).with_interval(KEEPALIVE))?;
    Ok(socket)
}

fn tls_config(tls: &Tls) -> Result<ClientConfig> {
    let text_or_path = |given: &String| {
        if tls.is_inline { (given.clone(), String::new()) } else { (String::new(), given.clone()) }
    };
    let (root_cas, root_cas_file) = text_or_path(&tls.root_cert);
    let (cert, cert_file) = text_or_path(&tls.cert);
    let (key, key_file) = text_or_path(&tls.key);
    let identity = Identity { cert, key, cert_file, key_file };
    let settings = Settings {
        enabled: true,
        // As in libpq, naming an authority makes `require` check the certificate.
        skip_cert_verify: tls.mode == Mode::Prefer || tls.mode == Mode::Require && tls.root_cert.is_empty(),
        root_cas,
        root_cas_file,
        client_certs: if tls.cert.is_empty() { Vec::new() } else { vec![identity] },
    };
    let mut config =
        if tls.mode == Mode::VerifyFull { settings.client()? } else { settings.client_for_any_name()? };
    config.enable_sni = tls.sends_name;
    Ok(config)
}
