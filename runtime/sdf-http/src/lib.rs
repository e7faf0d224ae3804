//! Stands in for SDF's `sdf-http` crate: a blocking HTTP client for a dataflow's Rust.
//!
//! A status other than 2xx is a response like any other, not an error.

pub mod blocking;
mod builder;
#[cfg(test)]
mod tests;

use std::ops::Deref;

pub use anyhow::Result;
pub use builder::{BodyBuilder, json};
pub use http::{Request, Response};
pub use ureq::http;

/// Sends a `GET` request.
pub fn get(uri: impl AsRef<str>) -> Result<ByteResponse> {
    BodyBuilder::empty().get(uri)
}

/// A response whose body has been read.
#[derive(Debug)]
pub struct ByteResponse(Response<Vec<u8>>);

impl ByteResponse {
    pub fn as_slice(&self) -> &[u8] {
        self.0.body()
    }

    pub fn bytes(self) -> Vec<u8> {
        self.0.into_body()
    }

    pub fn text(&self) -> Result<String> {
        Ok(str::from_utf8(self.as_slice())?.to_owned())
    }

    pub fn into_inner(self) -> Response<Vec<u8>> {
        self.0
    }
}

impl Deref for ByteResponse {
    type Target = Response<Vec<u8>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
