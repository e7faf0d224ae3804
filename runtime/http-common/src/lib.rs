//! What the HTTP clients and servers share: headers, bodies and WebSockets.

pub mod body;
pub mod headers;
pub mod multipart;
mod waiting;
pub mod websocket;

use pipesmith_core::Error;
pub use waiting::{Stopping, wait_for_turn, within};

pub const OCTET_STREAM: &str = "application/octet-stream";

/// An error with its causes, since hyper's own text says only at which stage it failed.
pub fn explained(error: &(dyn std::error::Error + 'static)) -> Error {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string) {
        if !text.ends_with(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    Error::new(text)
}
