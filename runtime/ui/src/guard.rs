//! Keeps the page, which shows records, from other web sites.
//!
//! A site can point a name of its own at 127.0.0.1, and then read whatever answers to that name. So
//! the only names that are answered are `localhost` and the one that the page was told to listen on.

use std::net::IpAddr;

use pipesmith_serve::header::{self, HeaderValue};
use pipesmith_serve::hyper::Method;
use pipesmith_serve::{Request, Response, StatusCode, host_of, is_loopback, refuse};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

pub struct Guard {
    address: String,
}

impl Guard {
    pub fn new(address: &str) -> Self {
        Self { address: address.to_owned() }
    }

    pub fn refusal(&self, request: &Request) -> Option<Response> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !self.answers_to(host) {
            return Some(refuse(StatusCode::FORBIDDEN, "this page answers only to its own address"));
        }
        // `http.cors` may allow other origins, but that was meant for the endpoints.
        if text(header::ORIGIN)
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host))
        {
            return Some(refuse(StatusCode::FORBIDDEN, "this page answers no other site"));
        }
        (!matches!(*request.method(), Method::GET | Method::HEAD)).then(|| {
            let mut response = refuse(StatusCode::METHOD_NOT_ALLOWED, "this page is read-only");
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
            response
        })
    }

    fn answers_to(&self, authority: &str) -> bool {
        let host = host_of(authority);
        let is_named = !host.is_empty() && host.eq_ignore_ascii_case(host_of(&self.address));
        is_loopback(authority) || is_named || (!is_loopback(&self.address) && host.parse::<IpAddr>().is_ok())
    }
}

/// Tells the browser to load nothing from elsewhere, to take no text for markup, and to keep no copy.
pub fn sealed(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_of_anothers_choosing_is_answered() {
        let hosts =
            ["localhost:1", "127.0.0.1", "[::1]:1", "192.0.2.7:1", "ops.test:1", "localhost.evil.test", ""];
        let answered = |address| hosts.map(|host| u8::from(Guard::new(address).answers_to(host)));
        assert_eq!(answered("127.0.0.1:4195"), [1, 1, 1, 0, 0, 0, 0]);
        assert_eq!(answered(":4195"), [1, 1, 1, 1, 0, 0, 0]);
        assert_eq!(answered("ops.test:4195"), [1, 1, 1, 1, 1, 0, 0]);
    }
}
