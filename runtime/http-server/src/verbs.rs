//! `allowed_verbs`.

use pipesmith_core::{Result, bail};
use pipesmith_serve::header::{ALLOW, HeaderValue};
use pipesmith_serve::{Request, Response, StatusCode, refuse};

pub struct Verbs(Vec<String>);

impl Verbs {
    pub fn new(allowed: Vec<String>) -> Result<Self> {
        if allowed.is_empty() {
            bail!("`allowed_verbs` needs at least one verb");
        }
        Ok(Self(allowed))
    }

    /// The answer to a request whose verb is not among these.
    pub fn refusal(&self, request: &Request) -> Option<Response> {
        if self.0.iter().any(|verb| verb == request.method().as_str()) {
            return None;
        }
        let mut response = refuse(StatusCode::METHOD_NOT_ALLOWED, "Incorrect method");
        response.headers_mut().extend(HeaderValue::try_from(self.0.join(", ")).map(|verbs| (ALLOW, verbs)));
        Some(response)
    }
}
