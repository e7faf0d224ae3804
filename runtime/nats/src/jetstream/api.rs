//! Requests to JetStream, and its answers.

use async_nats::RequestErrorKind;
use pipesmith_connector::Fault;
use pipesmith_core::{Error, error};
use serde_json::Value;

use crate::session::{Session, described};

pub const CONSUMER_NOT_FOUND: u64 = 10014;
const BAD_REQUEST: u64 = 400;

/// Why a request was not granted.
pub struct Refusal {
    /// JetStream's own number, if it answered.
    pub number: Option<u64>,
    is_final: bool,
    cause: Error,
}

impl From<Error> for Refusal {
    fn from(cause: Error) -> Self {
        Self { number: None, is_final: false, cause }
    }
}

impl Refusal {
    pub fn about(self, subject: impl std::fmt::Display) -> Fault {
        (if self.is_final { Fault::Fatal } else { Fault::Down })(self.cause.context(subject))
    }
}

/// A `body` of null is left out.
pub fn request(session: &Session, operation: &str, body: Value) -> Result<Value, Refusal> {
    let body = if body.is_null() { String::new() } else { body.to_string() };
    let reply = session.run(async {
        let reply = session.client.request(format!("$JS.API.{operation}"), body.into()).await;
        reply.map_err(|cause| match cause.kind() {
            RequestErrorKind::NoResponders => error!("JetStream is not running for this account"),
            _ => described(cause),
        })
    })?;
    parse(&reply.payload)
}

pub fn parse(reply: &[u8]) -> Result<Value, Refusal> {
    let reply: Value = serde_json::from_slice(reply).map_err(|_| error!("the answer is not JetStream's"))?;
    let Some(error) = reply.get("error") else { return Ok(reply) };
    let cause = Error::new(error["description"].as_str().unwrap_or("the request was refused"));
    Err(Refusal { number: error["err_code"].as_u64(), is_final: error["code"] == BAD_REQUEST, cause })
}
