//! A server's half of the WebSocket handshake.

use pipesmith_host::log_debug;
use pipesmith_http_common::websocket::handshake::server::create_response_with_body;
use pipesmith_http_common::websocket::{self, Role, Socket};
use pipesmith_serve::header::{HOST, HeaderMap, ORIGIN};
use pipesmith_serve::{Body, Request, Response, StatusCode, hyper, refuse, tokio};

/// Gives the answer, after which `converse` gets the socket.
pub fn accept<F: Future<Output = ()> + Send>(
    request: Request,
    converse: impl FnOnce(Socket) -> F + Send + 'static,
) -> Response {
    let response = match create_response_with_body(&request, Body::default) {
        Ok(response) => response,
        Err(cause) => {
            log_debug!("a request for a WebSocket is malformed: {cause}");
            return refuse(StatusCode::BAD_REQUEST, "Bad request");
        }
    };
    if !is_same_origin(request.headers()) {
        return refuse(StatusCode::FORBIDDEN, "Forbidden");
    }
    let upgrade = hyper::upgrade::on(request);
    tokio::spawn(async move {
        if let Ok(connection) = upgrade.await {
            converse(websocket::open(connection, Role::Server).await).await;
        }
    });
    response
}

/// A browser lets any page open a WebSocket, so it is the server that must turn other sites away.
fn is_same_origin(headers: &HeaderMap) -> bool {
    let Some(origin) = headers.get(ORIGIN) else { return true };
    let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    site.zip(headers.get(HOST))
        .is_some_and(|((_, site), host)| site.as_bytes().eq_ignore_ascii_case(host.as_bytes()))
}
