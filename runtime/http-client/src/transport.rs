//! Sends one request on a pool of connections, and follows its redirects.

use std::time::Duration;

use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use pipesmith_core::{Bytes, Result, bail};
use pipesmith_http_common::explained;
use pipesmith_serve::header::{self, HeaderMap, HeaderValue};
use pipesmith_serve::http_body_util::Full;
use pipesmith_serve::hyper::body::Incoming;
use pipesmith_serve::hyper::{self, Method, StatusCode};

use crate::connector::Connector;
use crate::url::Url;

const MAX_REDIRECTS: usize = 10;
const IDLE_TIMEOUT: Duration = Duration::from_secs(90);
const USER_AGENT: &str = concat!("pipesmith/", env!("CARGO_PKG_VERSION"));

pub type Response = hyper::Response<Incoming>;

#[derive(Clone)]
pub struct Request {
    pub verb: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub struct Transport {
    pool: Client<Connector, Full<Bytes>>,
    connector: Connector,
}

impl Transport {
    pub fn new(connector: Connector) -> Self {
        let mut builder = Client::builder(TokioExecutor::new());
        builder.timer(TokioTimer::new()).pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_TIMEOUT);
        Self { pool: builder.http1_title_case_headers(true).build(connector.clone()), connector }
    }

    pub async fn send(&self, Request { verb, url, mut headers, body }: Request) -> Result<Response> {
        headers.entry(header::USER_AGENT).or_insert(HeaderValue::from_static(USER_AGENT));
        if let Some(login) = url.login {
            headers.entry(header::AUTHORIZATION).or_insert(login);
        }
        headers
            .extend(self.connector.proxy_login(&url.uri).map(|login| (header::PROXY_AUTHORIZATION, login)));
        // hyper leaves out the length of an empty body, which some servers answer with 411.
        if !body.is_empty() || [Method::POST, Method::PUT, Method::PATCH].contains(&verb) {
            headers.insert(header::CONTENT_LENGTH, body.len().into());
        }
        let mut request = hyper::Request::new(Full::new(body));
        (*request.method_mut(), *request.uri_mut(), *request.headers_mut()) = (verb, url.uri, headers);
        let sent = self.pool.request(request).await;
        sent.map_err(|failure| explained(std::error::Error::source(&failure).unwrap_or(&failure)))
    }

    pub async fn send_and_follow(&self, mut request: Request) -> Result<Response> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(request.clone()).await?;
            let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            let Some(location) = response.headers().get(header::LOCATION).filter(|_| is_redirect) else {
                return Ok(response);
            };
            let url = request.url.join(&String::from_utf8_lossy(location.as_bytes()));
            request.redirect(url.map_err(|cause| cause.context("a redirect"))?, response.status());
        }
        bail!("stopped after {MAX_REDIRECTS} redirects")
    }
}

impl Request {
    fn redirect(&mut self, mut to: Url, status: StatusCode) {
        if status < StatusCode::TEMPORARY_REDIRECT {
            self.verb = if self.verb == Method::HEAD { Method::HEAD } else { Method::GET };
            self.body.clear();
            self.headers.remove(header::CONTENT_TYPE);
            self.headers.remove(header::CONTENT_ENCODING);
        }
        let is_same_host = to.uri.host() == self.url.uri.host();
        if to.origin() == self.url.origin() || (is_same_host && to.is_secure() && !self.url.is_secure()) {
            to.login = to.login.or(self.url.login.take());
        } else {
            for private in [header::AUTHORIZATION, header::COOKIE, header::HOST, header::PROXY_AUTHORIZATION]
            {
                self.headers.remove(private);
            }
        }
        self.url = to;
    }
}
