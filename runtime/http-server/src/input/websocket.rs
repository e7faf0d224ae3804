//! The `ws_path` endpoint: each message is a batch, and the next is read once it is written.

use std::sync::Arc;
use std::time::Duration;

use futures_util::SinkExt;
use pipesmith_core::{Bytes, Message, Metadata, Result};
use pipesmith_host::{log_debug, log_error, log_warn};
use pipesmith_http_common::websocket::{self, Frame, Socket};
use pipesmith_http_common::{explained, wait_for_turn};
use pipesmith_pipeline::Backoff;
use pipesmith_serve::tokio::time::sleep;
use pipesmith_serve::{Request, Response, tokio};

use super::{Outcome, Server, metadata};
use crate::endpoints::Session;
use crate::path::Template;
use crate::upgrade;

const BACKOFF: Backoff = Backoff {
    initial_interval: Duration::from_millis(100),
    max_interval: Duration::from_secs(1),
    max_elapsed_time: Duration::ZERO,
};

pub(super) async fn answer(server: Arc<Server>, template: Arc<Template>, request: Request) -> Response {
    let (metadata, mut session) = (metadata::of(&request, &template), server.sessions.begin());
    upgrade::accept(request, move |mut socket| async move {
        if let Err(cause) = converse(&server, &mut socket, &metadata, &mut session).await {
            log_debug!("cannot write to a WebSocket: {cause}");
        }
        websocket::close(socket).await;
    })
}

async fn converse(
    server: &Server,
    socket: &mut Socket,
    metadata: &Metadata,
    session: &mut Session,
) -> Result<()> {
    notify(socket, &server.welcome).await?;
    loop {
        let received = tokio::select! {
            biased;
            () = session.must_end() => return Ok(()),
            received = websocket::receive(socket) => received,
        };
        let received = received.inspect_err(|cause| log_warn!("a WebSocket is dropped: {cause}"));
        let Ok(Some(content)) = received else { return Ok(()) };
        if let Some(limit) = server.rate_limit.as_ref().filter(|limit| limit.try_turn().is_some()) {
            // The message is delivered even if its sender has gone.
            _ = notify(socket, &server.rate_limit_notice).await;
            wait_for_turn(&**limit).await;
        }
        let mut message = Message::new(content);
        message.metadata = metadata.clone();
        let Some(replies) = deliver(server, message).await else { return Ok(()) };
        for reply in replies {
            socket.send(websocket::text(reply.content().clone())).await.map_err(|cause| explained(&cause))?;
        }
    }
}

async fn notify(socket: &mut Socket, notice: &Bytes) -> Result<()> {
    if notice.is_empty() {
        return Ok(());
    }
    socket.send(Frame::Binary(notice.clone())).await.map_err(|cause| explained(&cause))
}

/// The protocol has no way to refuse a message, so it is sent again until it is written or the input closes.
async fn deliver(server: &Server, message: Message) -> Option<Vec<Message>> {
    for delay in BACKOFF.delays() {
        match server.submit(vec![message.clone()]).await.await {
            Outcome::Written(replies) => return Some(replies),
            Outcome::Refused(cause) => log_error!("a message was refused, and is sent again: {cause}"),
            Outcome::Closing => break,
        }
        sleep(delay).await;
    }
    None
}
