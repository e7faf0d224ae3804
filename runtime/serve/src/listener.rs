//! Ports, and the connections that come to them.

use std::convert::Infallible;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use pipesmith_core::{Result, bail, error};
use pipesmith_host::{lock, log_debug, log_warn};
use pipesmith_tls::Identity;
use pipesmith_tls::rustls::{CipherSuite, ProtocolVersion};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use crate::{Handler, Request, Router, runtime};

/// For a handshake or a request's head, and so also how long an idle connection is kept.
const HEAD_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a client may go on sending after its last answer.
const LINGER: Duration = Duration::from_millis(500);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

static LISTENERS: Mutex<Vec<(String, Listener)>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct Listener {
    /// With the port that the system chose, if 0 was asked for.
    pub address: SocketAddr,
    pub uses_tls: bool,
    pub router: Router,
    unstarted: Arc<Mutex<Option<Start>>>,
}

/// Begins to accept connections. Until then they wait in the system's queue.
type Start = Box<dyn FnOnce() + Send>;

impl Listener {
    /// To be called once every path is mounted, so that no early request gets 404.
    pub fn start(&self) {
        lock(&self.unstarted).take().into_iter().for_each(|start| start());
    }
}

/// The other end of a request's connection.
#[derive(Clone)]
pub struct Peer {
    pub address: SocketAddr,
    pub tls: Option<(ProtocolVersion, CipherSuite)>,
    pub(crate) number: u64,
    closing: watch::Sender<()>,
}

impl Peer {
    pub(crate) fn is_connected(&self) -> bool {
        !self.closing.is_closed()
    }

    pub(crate) fn close_after_answer(&self) {
        self.closing.send_replace(());
    }

    pub(crate) async fn closed(&self) {
        self.closing.closed().await;
    }
}

/// The listener on an address, which is opened for the first who names it.
pub fn listen(address: &str, identity: Option<&Identity>) -> Result<Listener> {
    let mut listeners = lock(&LISTENERS);
    if let Some((_, listener)) = listeners.iter().find(|(name, _)| name == address) {
        if listener.uses_tls != identity.is_some() {
            bail!("{address} is served both with and without TLS");
        }
        return Ok(listener.clone());
    }
    let router = Router::default();
    let (bound, start) = prepare(address, identity, Arc::new(router.clone()))?;
    let unstarted = Arc::new(Mutex::new(Some(start)));
    let listener = Listener { address: bound, uses_tls: identity.is_some(), router, unstarted };
    listeners.push((address.to_owned(), listener.clone()));
    Ok(listener)
}

/// Gives every request on an address to one handler, for the rest of the process.
pub fn bind(address: &str, identity: Option<&Identity>, handler: impl Handler) -> Result<SocketAddr> {
    let (bound, start) = prepare(address, identity, Arc::new(handler))?;
    start();
    Ok(bound)
}

fn prepare(
    address: &str,
    identity: Option<&Identity>,
    handler: Arc<dyn Handler>,
) -> Result<(SocketAddr, Start)> {
    let tls = identity.map(Identity::server).transpose()?.map(|config| TlsAcceptor::from(Arc::new(config)));
    let (runtime, socket) = (runtime()?, bind_tcp(address)?);
    let (_entered, bound) = (runtime.enter(), socket.local_addr()?);
    socket.set_nonblocking(true)?;
    let socket = TcpListener::from_std(socket)?;
    Ok((bound, Box::new(move || _ = runtime.spawn(accept(socket, tls, handler)))))
}

/// Opens `HOST:PORT`, or `:PORT` on every interface.
pub fn bind_tcp(address: &str) -> Result<std::net::TcpListener> {
    use std::net::TcpListener;
    let parts = address.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse::<u16>().ok()?)));
    let socket = match parts {
        Some(("", port)) => TcpListener::bind((Ipv6Addr::UNSPECIFIED, port))
            .or_else(|_| TcpListener::bind((Ipv4Addr::UNSPECIFIED, port))),
        Some(("localhost", port)) => TcpListener::bind((Ipv4Addr::LOCALHOST, port)),
        Some(_) => TcpListener::bind(address),
        None => bail!("cannot listen on `{address}`: an address is HOST:PORT"),
    };
    socket.map_err(|cause| error!("cannot listen on {address}: {cause}"))
}

async fn accept(socket: TcpListener, tls: Option<TlsAcceptor>, handler: Arc<dyn Handler>) {
    loop {
        match socket.accept().await {
            Ok((stream, address)) => _ = tokio::spawn(greet(stream, address, tls.clone(), handler.clone())),
            // Usually the process is out of file descriptors, until some connection closes.
            Err(cause) => {
                log_warn!("cannot accept a connection: {cause}");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

async fn greet(stream: TcpStream, address: SocketAddr, tls: Option<TlsAcceptor>, handler: Arc<dyn Handler>) {
    static CONNECTIONS: AtomicU64 = AtomicU64::new(0);
    _ = stream.set_nodelay(true);
    let (address, number) =
        (SocketAddr::new(address.ip().to_canonical(), address.port()), CONNECTIONS.fetch_add(1, Relaxed));
    let mut peer = Peer { address, tls: None, number, closing: watch::Sender::new(()) };
    let Some(tls) = tls else { return converse(stream, peer, handler).await };
    match timeout(HEAD_TIMEOUT, tls.accept(stream)).await {
        Ok(Ok(stream)) => {
            let session = stream.get_ref().1;
            peer.tls = session.protocol_version().zip(session.negotiated_cipher_suite().map(|it| it.suite()));
            converse(stream, peer, handler).await;
        }
        Ok(Err(cause)) => log_debug!("the TLS handshake with {address} failed: {cause}"),
        Err(_) => log_debug!("the TLS handshake with {address} timed out"),
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: Peer,
    handler: Arc<dyn Handler>,
) {
    let mut closing = peer.closing.subscribe();
    let service = service_fn(move |mut request: Request| {
        request.extensions_mut().insert(peer.clone());
        let answer = handler.handle(request);
        Box::pin(async move { Ok::<_, Infallible>(answer.await) })
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).title_case_headers(true);
    let mut connection = builder.serve_connection(TokioIo::new(stream), service).with_upgrades();
    tokio::select! {
        _ = &mut connection => {}
        _ = closing.changed() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            _ = (&mut connection).await;
        }
    }
    drop(closing);
    if let Some(parts) = connection.into_parts() {
        _ = timeout(LINGER, discard(parts.io.into_inner())).await;
    }
}

/// Closing with a body unread would reset the connection, and the client could lose its 413.
async fn discard(mut stream: impl AsyncRead + AsyncWrite + Unpin) {
    _ = stream.shutdown().await;
    let mut ignored = vec![0; 16 << 10];
    while stream.read(&mut ignored).await.is_ok_and(|count| count > 0) {}
}
