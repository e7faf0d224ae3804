//! A WebSocket on a connection that HTTP has handed over.

use std::time::Duration;

use futures_util::{FutureExt, SinkExt, Stream, StreamExt};
use hyper_util::rt::TokioIo;
use pipesmith_core::{Bytes, Result, limits};
use pipesmith_serve::hyper::upgrade::Upgraded;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
pub use tokio_tungstenite::tungstenite::handshake;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
pub use tokio_tungstenite::tungstenite::protocol::{Message as Frame, Role};
use tokio_tungstenite::tungstenite::{Error as Failure, Utf8Bytes};

use crate::{explained, within};

/// How long the other end has to answer a closing frame.
pub const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
const READ_BUFFER_BYTES: usize = 16 << 10;

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub async fn open(connection: Upgraded, role: Role) -> Socket {
    let limit = Some(limits::max_message_bytes());
    let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
    let config = config.max_message_size(limit).max_frame_size(limit);
    WebSocketStream::from_raw_socket(TokioIo::new(connection), role, Some(config)).await
}

/// The next message, or `None` once the socket is closed. Pings are answered on the way.
pub async fn receive(
    socket: &mut (impl Stream<Item = Result<Frame, Failure>> + Unpin),
) -> Result<Option<Bytes>> {
    while let Some(frame) = socket.next().await {
        match frame {
            Ok(frame @ (Frame::Text(_) | Frame::Binary(_))) => return Ok(Some(frame.into_data())),
            Ok(Frame::Close(_)) => {
                // One more read sends the answering frame. Awaiting it would last until the other end hung up.
                _ = socket.next().now_or_never();
                break;
            }
            Ok(_) => {}
            // Many clients just hang up.
            Err(Failure::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => break,
            Err(cause @ Failure::Capacity(_)) => {
                return Err(explained(&cause).context("past --max-message-bytes"));
            }
            Err(cause) => return Err(explained(&cause)),
        }
    }
    Ok(None)
}

/// Reads and ignores messages until the socket closes.
pub async fn ignore_rest(socket: &mut (impl Stream<Item = Result<Frame, Failure>> + Unpin)) {
    while let Ok(Some(_)) = receive(socket).await {}
}

/// A text frame, unless the content is not UTF-8, which the protocol forbids there.
pub fn text(content: Bytes) -> Frame {
    Utf8Bytes::try_from(content.clone()).map_or(Frame::Binary(content), Frame::Text)
}

pub fn farewell() -> Frame {
    Frame::Close(Some(CloseFrame { code: CloseCode::Normal, reason: Utf8Bytes::default() }))
}

/// Waits for the other end to close too, so that a reset can't take away what it has yet to read.
pub async fn close(mut socket: Socket) {
    let closing = async {
        if socket.send(farewell()).await.is_ok() {
            ignore_rest(&mut socket).await;
        }
    };
    _ = within(CLOSE_TIMEOUT, closing).await;
}
