//! Reading a body, up to a limit.

use std::time::Duration;

use pipesmith_core::{Bytes, Error, Result, error};
use pipesmith_serve::http_body_util::BodyExt;
use pipesmith_serve::hyper::body::{Body, Incoming};

use crate::{explained, within};

/// How long the other end may fall silent in the middle of a body.
const MAX_SILENCE: Duration = Duration::from_secs(120);

pub enum Unread {
    TooLarge { limit: usize },
    Broken(Error),
}

impl From<Unread> for Error {
    fn from(unread: Unread) -> Self {
        match unread {
            Unread::TooLarge { limit } => {
                error!("the body is longer than the limit of {limit} bytes; raise --max-message-bytes")
            }
            Unread::Broken(cause) => cause.context("cannot read the body"),
        }
    }
}

/// A declared length past the limit is refused before any of the body is asked for.
pub async fn read(mut body: Incoming, limit: usize) -> Result<Bytes, Unread> {
    if body.size_hint().lower() > limit as u64 {
        return Err(Unread::TooLarge { limit });
    }
    // Copied, since a piece would pin the connection's whole buffer.
    let mut content = Vec::new();
    while let Some(piece) =
        within(MAX_SILENCE, next_piece(&mut body)).await.flatten().map_err(Unread::Broken)?
    {
        if piece.len() > limit - content.len() {
            return Err(Unread::TooLarge { limit });
        }
        content.extend_from_slice(&piece);
    }
    Ok(content.into())
}

/// Never an empty one.
pub async fn next_piece(body: &mut Incoming) -> Result<Option<Bytes>> {
    while let Some(frame) = body.frame().await {
        if let Ok(piece) = frame.map_err(|cause| explained(&cause))?.into_data()
            && !piece.is_empty()
        {
            return Ok(Some(piece));
        }
    }
    Ok(None)
}
