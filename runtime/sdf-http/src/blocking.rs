//! Sends any request, over connections that all steps share.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::Result;
use pipesmith_core::limits::max_message_bytes;
use ureq::Agent;
use ureq::http::{Method, Request, Response};
use ureq::tls::TlsConfig;

/// A step that waits holds up its service, so it may not wait for ever.
const TIMEOUT: Duration = Duration::from_secs(300);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let config = Agent::config_builder().http_status_as_error(false).allow_non_standard_methods(true);
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(pipesmith_tls::provider()).build();
    // As under SDF, a redirect is handed to the caller.
    config.tls_config(tls).max_redirects(0).timeout_global(Some(TIMEOUT)).build().into()
});

/// Sends a request, and reads the whole response.
pub fn send(request: Request<impl AsRef<[u8]>>) -> Result<Response<Vec<u8>>> {
    let (head, body) = request.into_parts();
    send_bytes(Request::from_parts(head, body.as_ref()))
}

fn send_bytes(request: Request<&[u8]>) -> Result<Response<Vec<u8>>> {
    let is_bare = request.body().is_empty() && matches!(*request.method(), Method::GET | Method::HEAD);
    let response = if is_bare { AGENT.run(request.map(|_| ())) } else { AGENT.run(request) };
    let (head, mut body) = response?.into_parts();
    Ok(Response::from_parts(head, body.with_config().limit(max_message_bytes() as u64).read_to_vec()?))
}
