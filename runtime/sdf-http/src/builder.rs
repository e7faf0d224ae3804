//! Builds a request from its body.

use std::fmt::Display;

use anyhow::Result;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE};
use ureq::http::{Method, Request, request};

use crate::{ByteResponse, blocking};

/// A request that lacks only its method and address. A bad header is an error when it is sent.
#[derive(Debug)]
pub struct BodyBuilder {
    head: request::Builder,
    body: Vec<u8>,
}

/// A request whose body is this JSON text.
pub fn json(body: impl Into<Vec<u8>>) -> BodyBuilder {
    BodyBuilder { body: body.into(), ..BodyBuilder::empty() }.header(CONTENT_TYPE, "application/json")
}

impl BodyBuilder {
    pub fn empty() -> Self {
        Self { head: Request::builder(), body: Vec::new() }
    }

    pub fn header(self, name: impl AsRef<str>, value: impl AsRef<[u8]>) -> Self {
        Self { head: self.head.header(name.as_ref(), value.as_ref()), ..self }
    }

    /// Sets the `Authorization` header.
    pub fn auth(self, value: impl AsRef<[u8]>) -> Self {
        self.header(AUTHORIZATION, value)
    }

    pub fn bearer(self, token: impl Display) -> Self {
        self.auth(format!("Bearer {token}"))
    }

    pub fn get(self, uri: impl AsRef<str>) -> Result<ByteResponse> {
        self.send(Method::GET, uri.as_ref())
    }

    pub fn post(self, uri: impl AsRef<str>) -> Result<ByteResponse> {
        self.send(Method::POST, uri.as_ref())
    }

    fn send(self, method: Method, uri: &str) -> Result<ByteResponse> {
        blocking::send(self.head.method(method).uri(uri).body(self.body)?).map(ByteResponse)
    }
}
