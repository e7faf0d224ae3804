//! The `websocket` input and output.

pub mod input;
pub mod output;

use std::time::Duration;

use pipesmith_core::{Bytes, Result, bail};
use pipesmith_http_common::websocket::handshake::client::generate_key;
use pipesmith_http_common::websocket::handshake::derive_accept_key;
use pipesmith_http_common::websocket::{self, Role, Socket};
use pipesmith_http_common::{explained, within};
use pipesmith_serve::header::{self, HeaderMap, HeaderValue};
use pipesmith_serve::hyper::{self, Method, StatusCode};

use crate::auth::Signer;
use crate::connector::{Connector, Protocol};
use crate::transport::{Request, Transport};
use crate::url::Url;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(45);

struct Dialer {
    url: Url,
    transport: Transport,
    signer: Signer,
}

impl Dialer {
    fn new(
        url: &str,
        proxy_url: Option<String>,
        tls: pipesmith_tls::Settings,
        signer: Signer,
    ) -> Result<Self> {
        let transport = Transport::new(Connector::new(tls, proxy_url, Protocol::WebSocket)?);
        Ok(Self { url: Url::of_websocket(url)?, transport, signer })
    }

    /// For logs.
    fn service(&self) -> String {
        format!("the WebSocket at {}", self.url.origin().replacen("http", "ws", 1))
    }

    async fn dial(&self) -> Result<Socket> {
        let key = generate_key();
        let headers = HeaderMap::from_iter([
            (header::CONNECTION, HeaderValue::from_static("Upgrade")),
            (header::UPGRADE, HeaderValue::from_static("websocket")),
            (header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13")),
            (header::SEC_WEBSOCKET_KEY, HeaderValue::from_str(&key).map_err(|cause| explained(&cause))?),
        ]);
        let mut request = Request { verb: Method::GET, url: self.url.clone(), headers, body: Bytes::new() };
        self.signer.sign(&mut request)?;
        let response = within(HANDSHAKE_TIMEOUT, self.transport.send(request)).await??;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            bail!("the handshake was answered with {}", response.status());
        }
        let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
        if accept.is_none_or(|accept| *accept != derive_accept_key(key.as_bytes())) {
            bail!("the handshake was answered with a wrong Sec-WebSocket-Accept");
        }
        let connection = hyper::upgrade::on(response).await.map_err(|cause| explained(&cause))?;
        Ok(websocket::open(connection, Role::Client).await)
    }
}
