//! Hands each batch to one client that asks for it.

mod outbox;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{SinkExt, stream};
use pipesmith_core::{Bytes, Error, Message, Result, Site};
use pipesmith_host::lock;
use pipesmith_http_common::multipart::{self, Part};
use pipesmith_http_common::websocket::{self, Frame, Socket};
use pipesmith_http_common::{OCTET_STREAM, within};
use pipesmith_pipeline::{Ack, Output};
use pipesmith_serve::header::{CONTENT_TYPE, HeaderValue};
use pipesmith_serve::http_body_util::{BodyExt, StreamBody};
use pipesmith_serve::{Cors, Request, Response, StatusCode, hyper, refuse, respond, tokio};

use self::outbox::{Outbox, Taken};
use crate::endpoints::{Endpoints, Sessions};
use crate::path::Template;
use crate::upgrade;
use crate::verbs::Verbs;

/// How many batches a stream or a WebSocket takes at once.
const STREAMED_BATCHES: usize = 64;

pub struct Settings {
    pub address: String,
    pub path: String,
    pub stream_path: String,
    pub ws_path: String,
    pub allowed_verbs: Vec<String>,
    pub timeout: Duration,
    pub cert_file: String,
    pub key_file: String,
    pub cors: Cors,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let Settings { address, path, stream_path, ws_path, allowed_verbs, timeout, cert_file, key_file, cors } =
        settings;
    let verbs = Verbs::new(allowed_verbs)?;
    let mut endpoints = Endpoints::open(&address, cert_file, key_file, cors)?;
    let outbox = Arc::new(Outbox::new()?);
    let server =
        Arc::new(Server { outbox: Arc::clone(&outbox), verbs, timeout, sessions: endpoints.sessions() });
    endpoints.serve(&path, &server, answer_with_batch)?;
    let stream_path = endpoints.unless_taken(&stream_path, "/get/stream");
    endpoints.serve(stream_path, &server, answer_with_stream)?;
    let ws_path = endpoints.unless_taken(&ws_path, "/get/ws");
    endpoints.serve(ws_path, &server, answer_with_websocket)?;
    Ok(Box::new(Writer { outbox, endpoints: Mutex::new(endpoints) }))
}

struct Writer {
    outbox: Arc<Outbox>,
    endpoints: Mutex<Endpoints>,
}

impl Output for Writer {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        self.outbox.put(&messages, ack);
    }

    fn may_ask_again(&self) -> bool {
        false
    }

    fn close(&self) -> Result<()> {
        self.outbox.close();
        lock(&self.endpoints).close()
    }
}

/// What the handlers share.
struct Server {
    outbox: Arc<Outbox>,
    verbs: Verbs,
    timeout: Duration,
    sessions: Sessions,
}

async fn answer_with_batch(server: Arc<Server>, _: Arc<Template>, request: Request) -> Response {
    if let Some(refusal) = server.verbs.refusal(&request) {
        return refusal;
    }
    let taken = match within(server.timeout, server.outbox.take(1)).await {
        Ok(Some(taken)) => taken,
        Ok(None) => return refuse(StatusCode::SERVICE_UNAVAILABLE, "Server closed"),
        Err(_) => return refuse(StatusCode::REQUEST_TIMEOUT, "Timed out waiting for message"),
    };
    let contents = Vec::from_iter(taken.batches().flatten().cloned());
    taken.sent();
    if let [content] = &contents[..] {
        return respond(StatusCode::OK, OCTET_STREAM, content.clone());
    }
    let part = |content| Part::of_type(HeaderValue::from_static(OCTET_STREAM), content);
    let (content_type, content) = multipart::join(&Vec::from_iter(contents.into_iter().map(part)));
    let mut response = respond(StatusCode::OK, OCTET_STREAM, content);
    response.headers_mut().insert(CONTENT_TYPE, content_type);
    response
}

async fn answer_with_stream(server: Arc<Server>, _: Arc<Template>, request: Request) -> Response {
    if let Some(refusal) = server.verbs.refusal(&request) {
        return refusal;
    }
    // The connection asks for more only once it has taken what came before.
    let pieces = stream::unfold((server, None::<Taken>), |(server, earlier)| async move {
        earlier.into_iter().for_each(Taken::sent);
        let taken = server.outbox.take(STREAMED_BATCHES).await?;
        Some((Ok::<_, Error>(hyper::body::Frame::data(lines(&taken))), (server, Some(taken))))
    });
    respond(StatusCode::OK, "text/plain; charset=utf-8", "").map(|_| StreamBody::new(pieces).boxed_unsync())
}

/// An empty line follows a batch of several.
fn lines(taken: &Taken) -> Bytes {
    let mut text = Vec::new();
    for batch in taken.batches() {
        for content in batch {
            text.extend_from_slice(content);
            text.push(b'\n');
        }
        text.extend((batch.len() > 1).then_some(b'\n'));
    }
    text.into()
}

async fn answer_with_websocket(server: Arc<Server>, _: Arc<Template>, request: Request) -> Response {
    let session = server.sessions.begin();
    upgrade::accept(request, move |mut socket| async move {
        feed(&server.outbox, &mut socket).await;
        websocket::close(socket).await;
        drop(session);
    })
}

/// Returns when the outbox closes or the client goes.
async fn feed(outbox: &Arc<Outbox>, socket: &mut Socket) -> Option<()> {
    loop {
        let taken = tokio::select! {
            biased;
            () = websocket::ignore_rest(socket) => return None,
            taken = outbox.take(STREAMED_BATCHES) => taken?,
        };
        let frames = Vec::from_iter(taken.batches().flatten().cloned().map(Frame::Binary));
        for frame in frames {
            socket.feed(frame).await.ok()?;
        }
        socket.flush().await.ok()?;
        taken.sent();
    }
}
