//! A response whose body is yet to be read.

use std::io::{self, Read};
use std::time::Duration;

use flate2::read::MultiGzDecoder;
use pipesmith_connector::headers::{self, Filter};
use pipesmith_core::{Arena, Bytes, Entry, Error, Message, Metadata, Result, Value, error, limits};
use pipesmith_http_common::{Stopping, body, multipart, within};
use pipesmith_io::scanner::Limit;
use pipesmith_serve::StatusCode;
use pipesmith_serve::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use pipesmith_serve::hyper::body::Incoming;

use crate::transport::Response;

pub const STATUS_KEY: &[u8] = b"http_status_code";
/// A longer body is left out of an error, and not worth reading to keep a connection.
const SHORT_BODY_BYTES: usize = 64 << 10;

pub struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    body: Incoming,
    origin: String,
    is_gzip: bool,
    /// Of the request's timeout; zero if it has none.
    time_left: Duration,
}

impl Reply {
    /// A body is decompressed only if it was not the config that asked for compression.
    pub fn new(response: Response, origin: String, asked_for_gzip: bool, time_left: Duration) -> Self {
        let (mut head, body) = response.into_parts();
        let encoding = head.headers.get(CONTENT_ENCODING);
        let is_gzip =
            asked_for_gzip && encoding.is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip"));
        if is_gzip {
            head.headers.remove(CONTENT_ENCODING);
            head.headers.remove(CONTENT_LENGTH);
        }
        head.headers.remove(TRANSFER_ENCODING);
        Self { status: head.status, headers: head.headers, body, origin, is_gzip, time_left }
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The status, and the headers that pass. One that is repeated is an array.
    pub fn metadata(&self, passes: impl Fn(&[u8]) -> bool) -> Metadata {
        Arena::with(|arena| {
            let names = self.headers.keys().filter(|name| passes(name.as_str().as_bytes()));
            let entries = names.map(|name| {
                let values = self.headers.get_all(name).iter().map(|value| arena.string(value.as_bytes()));
                let values = Vec::from_iter(values);
                let value = if let [only] = values[..] { only } else { arena.array(values) };
                Entry::new(arena.bytes(name.as_str().as_bytes()), value)
            });
            let mut entries = Vec::from_iter(entries);
            entries.push(Entry::new(STATUS_KEY, Value::Int(self.status.as_u16().into())));
            headers::metadata(entries, arena)
        })
    }

    pub async fn into_messages(mut self, extracted: &Filter) -> Result<Vec<Message>> {
        let metadata = self.metadata(|name| extracted.passes(name));
        let headers = std::mem::take(&mut self.headers);
        let origin = std::mem::take(&mut self.origin);
        let parts =
            self.read(limits::max_message_bytes()).await.and_then(|body| multipart::split(&headers, body));
        let mut messages =
            Vec::from_iter(parts.map_err(|cause| cause.context(origin))?.into_iter().map(Message::new));
        messages.iter_mut().for_each(|message| message.metadata = metadata.clone());
        Ok(messages)
    }

    /// In Benthos's words, which configs search for.
    pub async fn into_error(self) -> Error {
        let (status, body) = (self.status, self.read(SHORT_BODY_BYTES).await.unwrap_or_default());
        let body = String::from_utf8_lossy(&body[..body.len().min(SHORT_BODY_BYTES)]).replace('\n', "");
        error!(
            "HTTP request returned unexpected response code ({}): {status}, Error: {body}",
            status.as_u16()
        )
    }

    /// Frees the connection for the next request.
    pub async fn discard(self) {
        _ = within(self.time_left, body::read(self.body, SHORT_BODY_BYTES)).await;
    }

    /// The body as it arrives. A stop reads as an error, so that half a line is not taken for a message.
    pub fn into_stream(self, stopping: &Stopping) -> Box<dyn Read + Send + '_> {
        let stream = Stream { body: self.body, piece: Bytes::new(), stopping };
        if self.is_gzip { Box::new(MultiGzDecoder::new(stream)) } else { Box::new(stream) }
    }

    async fn read(self, limit: usize) -> Result<Bytes> {
        let content = within(self.time_left, body::read(self.body, limit)).await??;
        if !self.is_gzip || content.is_empty() {
            return Ok(content);
        }
        Ok(Limit::general()
            .read_to_end(&mut MultiGzDecoder::new(&content[..]), "the decompressed body")?
            .into())
    }
}

struct Stream<'a> {
    body: Incoming,
    piece: Bytes,
    stopping: &'a Stopping,
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.is_empty() {
            let next = self.stopping.wait_for(body::next_piece(&mut self.body));
            let next = next.ok_or_else(|| io::Error::other("stopped"))?;
            self.piece = next.map_err(io::Error::other)?.unwrap_or_default();
        }
        let count = buffer.len().min(self.piece.len());
        buffer[..count].copy_from_slice(&self.piece.split_to(count));
        Ok(count)
    }
}

/// Puts each message of an answer in the place of the one that asked, whose metadata it keeps.
pub fn in_place_of(asked: &[Message], answer: Vec<Message>) -> Vec<Message> {
    let replace = |(index, part): (usize, Message)| {
        let mut message = asked.get(index).unwrap_or(&asked[0]).clone();
        message.set_content(part.content().clone());
        message.metadata = Arena::with(|arena| {
            let entries = message.metadata.entries(arena).iter().chain(part.metadata.entries(arena));
            headers::metadata(entries.copied(), arena)
        });
        if asked.len() > 1 {
            message.origin = Message::MANY;
        }
        message
    };
    answer.into_iter().enumerate().map(replace).collect()
}
