//! The `path` endpoint: a request is a batch.

use std::sync::Arc;

use pipesmith_core::{Error, Message, limits};
use pipesmith_host::{log_warn, secrets};
use pipesmith_http_common::body::{self, Unread};
use pipesmith_http_common::{multipart, within};
use pipesmith_serve::header::{ACCEPT_ENCODING, RETRY_AFTER};
use pipesmith_serve::{Request, Response, StatusCode, empty, refuse};

use super::{Outcome, Server, metadata};
use crate::path::Template;

pub(super) async fn answer(server: Arc<Server>, template: Arc<Template>, request: Request) -> Response {
    if let Some(refusal) = server.verbs.refusal(&request) {
        return refusal;
    }
    if let Some(pause) = server.rate_limit.as_ref().and_then(|limit| limit.try_turn()) {
        let mut response = refuse(StatusCode::TOO_MANY_REQUESTS, "Too Many Requests");
        response.headers_mut().insert(RETRY_AFTER, (pause.as_secs_f64().ceil() as u64).into());
        return response;
    }
    let metadata = metadata::of(&request, &template);
    let (head, content) = request.into_parts();
    let parts = match body::read(content, limits::max_message_bytes()).await {
        Ok(content) => multipart::split(&head.headers, content),
        Err(unread @ Unread::TooLarge { .. }) => {
            return reject(StatusCode::PAYLOAD_TOO_LARGE, &unread.into());
        }
        Err(unread) => Err(unread.into()),
    };
    let mut batch = match parts {
        Ok(parts) if parts.is_empty() => return empty(StatusCode::OK),
        Ok(parts) => Vec::from_iter(parts.into_iter().map(Message::new)),
        Err(cause) => return reject(StatusCode::BAD_REQUEST, &cause),
    };
    batch.iter_mut().for_each(|message| message.metadata = metadata.clone());
    // The wait for room and the wait for the outcome each have the whole `timeout`.
    let outcome = match within(server.timeout, server.submit(batch)).await {
        Ok(outcome) => within(server.timeout, outcome).await,
        Err(cause) => Err(cause),
    };
    match outcome {
        Ok(Outcome::Written(replies)) => {
            server.responder.respond(&replies, head.headers.get(ACCEPT_ENCODING))
        }
        Ok(Outcome::Refused(cause)) => refuse(StatusCode::BAD_GATEWAY, &secrets::hide(cause.as_str())),
        Ok(Outcome::Closing) => refuse(StatusCode::SERVICE_UNAVAILABLE, "Server closing"),
        Err(_) => refuse(StatusCode::REQUEST_TIMEOUT, "Request timed out"),
    }
}

fn reject(status: StatusCode, cause: &Error) -> Response {
    log_warn!("a request was answered with {status}: {cause}");
    refuse(status, cause.as_str())
}
