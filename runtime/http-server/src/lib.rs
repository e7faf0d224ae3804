//! The `http_server` input and output.

mod endpoints;
pub mod input;
pub mod output;
mod path;
mod upgrade;

use pipesmith_serve::header::{ALLOW, HeaderValue};
use pipesmith_serve::{Request, Response, StatusCode, refuse};

/// The answer to a request whose verb is not among these.
fn wrong_verb(request: &Request, allowed: &[String]) -> Option<Response> {
    if allowed.iter().any(|verb| verb == request.method().as_str()) {
        return None;
    }
    let mut response = refuse(StatusCode::METHOD_NOT_ALLOWED, "Incorrect method");
    response.headers_mut().extend(HeaderValue::try_from(allowed.join(", ")).map(|verbs| (ALLOW, verbs)));
    Some(response)
}
