//! Reads the messages of a WebSocket, and connects again when it closes.

use futures_util::{FutureExt, SinkExt};
use pipesmith_connector::{MAX_CHUNK_BYTES, Reconnect};
use pipesmith_core::{Error, Message, Result, Site};
use pipesmith_host::log_warn;
use pipesmith_http_common::websocket::{self, Frame, Socket};
use pipesmith_http_common::{Stopping, explained};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink, chunk};
use pipesmith_serve::runtime;

use super::Dialer;
use crate::auth::{Basic, Jwt, OAuth1, Signer};

pub struct Settings {
    pub url: String,
    pub proxy_url: Option<String>,
    pub tls: pipesmith_tls::Settings,
    pub oauth: OAuth1,
    pub basic_auth: Basic,
    pub jwt: Jwt,
    pub open_message: String,
    pub open_message_type: FrameType,
    pub connection: Connection,
    pub auto_replay_nacks: bool,
}

pipesmith_core::choices! {
    pub enum FrameType { Binary = "binary", Text = "text" }
}

pub struct Connection {
    /// Below 0, there is no limit.
    pub max_retries: Option<i64>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let signer = Signer::new(settings.oauth, settings.basic_auth, settings.jwt)?;
    let dialer = Dialer::new(&settings.url, settings.proxy_url, settings.tls, signer)?;
    let opening = Some(settings.open_message).filter(|text| !text.is_empty());
    Ok(Box::new(Reader {
        reconnect: Reconnect::new(dialer.service()),
        dialer,
        opening: opening.map(|text| match settings.open_message_type {
            FrameType::Binary => Frame::binary(text),
            FrameType::Text => Frame::text(text),
        }),
        max_retries: settings.connection.max_retries.filter(|&most| most >= 0),
        auto_replay_nacks: settings.auto_replay_nacks,
    }))
}

struct Reader {
    dialer: Dialer,
    reconnect: Reconnect,
    opening: Option<Frame>,
    max_retries: Option<i64>,
    auto_replay_nacks: bool,
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.auto_replay_nacks);
        let stopping = Stopping::on(context.stop())?;
        let mut retries = 0;
        while let Some(connected) = stopping.wait_for(self.connect()) {
            let cause = match connected {
                Ok(mut socket) => {
                    self.reconnect.succeeded();
                    retries = 0;
                    let end = read(&mut socket, &stopping, &|messages| context.send(&*to, messages));
                    runtime()?.block_on(websocket::close(socket));
                    let Some(cause) = end else { break };
                    cause
                }
                Err(cause) if self.max_retries == Some(retries) => {
                    log_warn!(
                        "{} is given up, as connection.max_retries says: {cause}",
                        self.dialer.service()
                    );
                    break;
                }
                Err(cause) => {
                    retries += 1;
                    cause
                }
            };
            self.reconnect.pause(&cause, context.stop());
        }
        Ok(())
    }
}

impl Reader {
    async fn connect(&self) -> Result<Socket> {
        let mut socket = self.dialer.dial().await?;
        if let Some(opening) = self.opening.clone() {
            socket.send(opening).await.map_err(|cause| explained(&cause))?;
        }
        Ok(socket)
    }
}

/// Gives why the socket ended, or `None` if a stop came first.
fn read(socket: &mut Socket, stopping: &Stopping, deliver: &dyn Fn(Vec<Message>)) -> Option<Error> {
    loop {
        let (messages, end) = stopping.wait_for(gather(socket))?;
        if !messages.is_empty() {
            deliver(messages);
        }
        if end.is_some() {
            return end;
        }
    }
}

/// Waits for one message, and takes with it those that have already arrived.
async fn gather(socket: &mut Socket) -> (Vec<Message>, Option<Error>) {
    let mut messages = Vec::new();
    let mut bytes = 0;
    let mut next = Some(websocket::receive(socket).await);
    while let Some(received) = next {
        let content = match received {
            Ok(Some(content)) => content,
            Ok(None) => return (messages, Some(Error::new("it was closed"))),
            Err(cause) => return (messages, Some(cause)),
        };
        bytes += content.len();
        chunk::push_batch(&mut messages, [Message::new(content)]);
        let has_room = messages.len() < chunk::MAX_MESSAGES && bytes < MAX_CHUNK_BYTES;
        next = if has_room { websocket::receive(socket).now_or_never() } else { None };
    }
    (messages, None)
}
