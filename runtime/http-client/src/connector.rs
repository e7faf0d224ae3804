//! Makes a connection: directly or through a proxy, and with TLS for `https`.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use pipesmith_connector::loopback_for_localhost;
use pipesmith_core::{Error, Result, bail, error};
use pipesmith_http_common::{explained, within};
use pipesmith_serve::header::HeaderValue;
use pipesmith_serve::hyper::Uri;
use pipesmith_serve::tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use pipesmith_serve::tokio::net::TcpStream;
use pipesmith_serve::{host_of, is_loopback};
use pipesmith_tls::rustls::pki_types::ServerName;
use tokio_rustls::TlsConnector;
use tower_service::Service;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const KEEPALIVE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Http1,
    /// HTTP/2 where the TLS handshake offers it.
    Newest,
    /// HTTP/1.1, through a tunnel if there is a proxy.
    WebSocket,
}

#[derive(Clone)]
pub struct Connector(Arc<Shared>);

struct Shared {
    protocol: Protocol,
    proxies: Matcher,
    is_proxy_configured: bool,
    tls_settings: pipesmith_tls::Settings,
    /// Made on first use, since reading the system's authorities takes a while.
    tls: OnceLock<Result<TlsConnector>>,
}

impl Connector {
    pub fn new(tls: pipesmith_tls::Settings, proxy_url: Option<String>, protocol: Protocol) -> Result<Self> {
        let proxy_url = proxy_url.filter(|url| !url.is_empty());
        let proxies = match &proxy_url {
            Some(url) => {
                Matcher::builder().all(url).build_strict().map_err(|_| error!("`proxy_url` is malformed"))?
            }
            None => Matcher::from_env(),
        };
        let shared = Shared {
            protocol,
            proxies,
            is_proxy_configured: proxy_url.is_some(),
            tls_settings: if tls.enabled { tls } else { Default::default() },
            tls: OnceLock::new(),
        };
        if shared.tls_settings.enabled {
            shared.tls()?;
        }
        Ok(Self(Arc::new(shared)))
    }

    /// The login of a proxy that is handed the request itself, and no tunnel.
    pub fn proxy_login(&self, to: &Uri) -> Option<HeaderValue> {
        self.0.proxy(to).filter(|_| !self.0.needs_tunnel(to))?.basic_auth().cloned()
    }
}

impl Shared {
    /// As in Go, the environment's proxies are not for this machine.
    fn proxy(&self, to: &Uri) -> Option<Intercept> {
        self.proxies
            .intercept(to)
            .filter(|_| self.is_proxy_configured || !is_loopback(to.host().unwrap_or_default()))
    }

    fn needs_tunnel(&self, to: &Uri) -> bool {
        to.scheme_str() == Some("https") || self.protocol == Protocol::WebSocket
    }

    fn tls(&self) -> Result<TlsConnector> {
        let make = || {
            let mut config = self.tls_settings.client()?;
            if self.protocol == Protocol::Newest {
                config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            }
            Ok(Arc::new(config).into())
        };
        self.tls.get_or_init(make).clone()
    }

    async fn connect(&self, to: Uri) -> Result<Link> {
        let (stream, is_proxied) = match self.proxy(&to) {
            Some(proxy) => {
                self.reach_through(proxy, &to).await.map_err(|cause| cause.context("the proxy"))?
            }
            None => (dial(tcp(), &to).await?, false),
        };
        if to.scheme_str() != Some("https") {
            return Ok(Link { stream: Box::new(stream), is_proxied, is_http2: false });
        }
        let name = ServerName::try_from(host_of(to.host().unwrap_or_default()).to_owned())
            .map_err(|cause| error!("{cause}"))?;
        let stream = self.tls()?.connect(name, stream).await;
        let stream = stream.map_err(|cause| error!("the TLS handshake failed: {cause}"))?;
        let is_http2 = stream.get_ref().1.alpn_protocol() == Some(b"h2");
        Ok(Link { stream: Box::new(stream), is_proxied, is_http2 })
    }

    /// Also tells whether the stream ends at the proxy.
    async fn reach_through(&self, proxy: Intercept, to: &Uri) -> Result<(TcpStream, bool)> {
        match proxy.uri().scheme_str() {
            Some("http") if !self.needs_tunnel(to) => Ok((dial(tcp(), proxy.uri()).await?, true)),
            Some("http") => {
                let tunnel = Tunnel::new(proxy.uri().clone(), tcp());
                let tunnel = proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth);
                Ok((dial(tunnel, to).await?, false))
            }
            Some("socks5" | "socks5h") => {
                let mut socks = SocksV5::new(proxy.uri().clone(), tcp());
                if let Some((user, password)) = proxy.raw_auth() {
                    socks = socks.with_auth(user.to_owned(), password.to_owned());
                }
                Ok((dial(socks, to).await?, false))
            }
            _ => bail!("its URL must start with http:// or socks5://"),
        }
    }
}

fn tcp() -> HttpConnector {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_keepalive(Some(KEEPALIVE));
    tcp
}

async fn dial<S>(mut dialer: S, to: &Uri) -> Result<TcpStream>
where
    S: Service<Uri, Response = TokioIo<TcpStream>, Error: std::error::Error + 'static>,
{
    let port = to.port_u16().unwrap_or(if to.scheme_str() == Some("https") { 443 } else { 80 });
    let place = format!("http://{}:{port}", loopback_for_localhost(to.host().unwrap_or_default()));
    let place = place.parse::<Uri>().map_err(|cause| explained(&cause))?;
    std::future::poll_fn(|context| dialer.poll_ready(context)).await.map_err(|cause| explained(&cause))?;
    dialer.call(place).await.map(TokioIo::into_inner).map_err(|cause| explained(&cause))
}

impl Service<Uri> for Connector {
    type Response = TokioIo<Link>;
    type Error = Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, to: Uri) -> Self::Future {
        let shared = Arc::clone(&self.0);
        Box::pin(async move { within(CONNECT_TIMEOUT, shared.connect(to)).await?.map(TokioIo::new) })
    }
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

pub struct Link {
    stream: Box<dyn Stream>,
    is_proxied: bool,
    is_http2: bool,
}

impl Connection for Link {
    fn connected(&self) -> Connected {
        let connected = Connected::new().proxy(self.is_proxied);
        if self.is_http2 { connected.negotiated_h2() } else { connected }
    }
}

impl AsyncRead for Link {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        into: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, into)
    }
}

impl AsyncWrite for Link {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
