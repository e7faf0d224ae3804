//! The HTTP listeners of a process, on which components mount their paths.
//!
//! [`listen`] gives the [`Router`] of an address, which all who name that address share.
//! [`Router::shared`] holds the paths of those who name none; the config's `http` section passes it
//! to [`bind`], behind whatever it wraps around it.

mod cors;
mod listener;
mod router;

use std::pin::Pin;
use std::sync::{Arc, LazyLock};

pub use cors::Cors;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
pub use hyper::{self, StatusCode, header};
pub use listener::{Listener, Peer, bind, bind_tcp, listen};
use pipesmith_core::{Bytes, Error, Result, error};
pub use pipesmith_tls::Identity;
pub use router::{Mount, Precedence, Router, decoded_path};
use tokio::runtime::{Builder, Runtime};
pub use {http_body_util, tokio};

/// More threads than this would only take cores from the processors.
const MAX_WORKERS: usize = 4;

/// Its extensions hold the [`Peer`].
pub type Request = hyper::Request<hyper::body::Incoming>;
pub type Body = UnsyncBoxBody<Bytes, Error>;
pub type Response = hyper::Response<Body>;
pub type Answer = Pin<Box<dyn Future<Output = Response> + Send>>;

/// Runs on the shared [`runtime`], so it must not block. A closure that returns a future is one.
pub trait Handler: Send + Sync + 'static {
    fn handle(&self, request: Request) -> Answer;
}

impl<F, A> Handler for F
where
    F: Fn(Request) -> A + Send + Sync + 'static,
    A: Future<Output = Response> + Send + 'static,
{
    fn handle(&self, request: Request) -> Answer {
        Box::pin(self(request))
    }
}

impl Handler for Arc<dyn Handler> {
    fn handle(&self, request: Request) -> Answer {
        (**self).handle(request)
    }
}

/// The threads that drive sockets. They start when first asked for.
pub fn runtime() -> Result<&'static Runtime> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Builder::new_multi_thread()
            .worker_threads(cores.div_ceil(2).min(MAX_WORKERS))
            .thread_name("network")
            .thread_stack_size(pipesmith_host::stack_bytes())
            .enable_all()
            .build()
    });
    RUNTIME.as_ref().map_err(|cause| error!("cannot start the network's threads: {cause}"))
}

/// Works out an answer on a thread that may block.
pub async fn blocking(answer: impl FnOnce() -> Response + Send + 'static) -> Response {
    tokio::task::spawn_blocking(answer).await.unwrap_or_else(|_| empty(StatusCode::INTERNAL_SERVER_ERROR))
}

/// That of `HOST` or `HOST:PORT`, without an IPv6 address's brackets.
pub fn host_of(authority: &str) -> &str {
    let is_port = |port: &str| port.bytes().all(|byte| byte.is_ascii_digit());
    let host =
        authority.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(authority, |(host, _)| host);
    host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host)
}

pub fn is_loopback(authority: &str) -> bool {
    let host = host_of(authority);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

pub fn body(content: impl Into<Bytes>) -> Body {
    Full::new(content.into()).map_err(|never| match never {}).boxed_unsync()
}

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(Body::default());
    *response.status_mut() = status;
    response
}

pub fn respond(status: StatusCode, content_type: &'static str, content: impl Into<Bytes>) -> Response {
    let mut response = empty(status).map(|_| body(content));
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static(content_type));
    response
}

/// One line of plain text, which no browser will take for a page.
pub fn refuse(status: StatusCode, reason: &str) -> Response {
    let mut response = respond(status, "text/plain; charset=utf-8", format!("{reason}\n"));
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, header::HeaderValue::from_static("nosniff"));
    response
}

#[cfg(test)]
mod tests;
