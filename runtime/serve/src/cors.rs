//! Lets pages from other origins call a server.

use std::sync::Arc;

use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, StatusCode};
use pipesmith_core::{Result, bail};

use crate::{Answer, Handler, Request, Response, empty};

const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

/// A server's `cors` field.
#[derive(Clone, Default)]
pub struct Cors {
    pub enabled: bool,
    pub allowed_origins: Vec<String>,
}

struct Guarded<H> {
    origins: Vec<String>,
    inner: H,
}

impl Cors {
    pub fn wrap(&self, inner: impl Handler) -> Result<Arc<dyn Handler>> {
        if !self.enabled {
            return Ok(Arc::new(inner));
        }
        if self.allowed_origins.is_empty() {
            bail!("cors needs at least one of allowed_origins");
        }
        Ok(Arc::new(Guarded { origins: self.allowed_origins.clone(), inner }))
    }
}

impl<H: Handler> Handler for Guarded<H> {
    fn handle(&self, request: Request) -> Answer {
        let allows = |origin: &[u8]| self.origins.iter().any(|allowed| allowed.as_bytes() == origin);
        let allowed = request.headers().get(header::ORIGIN).and_then(|origin| match allows(b"*") {
            true => Some(HeaderValue::from_static("*")),
            false => allows(origin.as_bytes()).then(|| origin.clone()),
        });
        let answer: Answer = match (request.method() == Method::OPTIONS, &allowed) {
            (false, _) => self.inner.handle(request),
            (true, Some(_)) => Box::pin(std::future::ready(preflight(request.headers()))),
            (true, None) => Box::pin(std::future::ready(empty(StatusCode::OK))),
        };
        Box::pin(async move {
            let mut response = answer.await;
            response.headers_mut().append(header::VARY, HeaderValue::from_static("Origin"));
            response
                .headers_mut()
                .extend(allowed.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
            response
        })
    }
}

fn preflight(asked: &HeaderMap) -> Response {
    let Some(method) = asked.get(header::ACCESS_CONTROL_REQUEST_METHOD) else {
        return empty(StatusCode::BAD_REQUEST);
    };
    if !METHODS.iter().any(|allowed| method == allowed) {
        return empty(StatusCode::METHOD_NOT_ALLOWED);
    }
    let mut response = empty(StatusCode::OK);
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_METHODS, method.clone());
    if let Some(headers) = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_HEADERS, headers.clone());
    }
    response
}
