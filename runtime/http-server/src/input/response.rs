//! The answer that is made from what `sync_response` stored.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::GzEncoder;
use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::{Filter, Include};
use pipesmith_core::{Bytes, Error, Message, Result, error};
use pipesmith_host::log_error;
use pipesmith_http_common::OCTET_STREAM;
use pipesmith_http_common::headers::{self, Header, MAX_HEADERS};
use pipesmith_http_common::multipart::{self, Part};
use pipesmith_serve::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderValue, VARY};
use pipesmith_serve::tokio::task::block_in_place;
use pipesmith_serve::{Response, StatusCode, body, empty};

/// Compressing more than this would hold up other connections.
const QUICK_BYTES: usize = 64 << 10;
/// How much of a reply decides whether it is text.
const SNIFFED_BYTES: usize = 512;

pub struct SyncResponse {
    pub status: Interpolation,
    pub headers: Vec<(String, Interpolation)>,
    pub metadata_headers: Include,
}

pub(super) struct Responder {
    status: Interpolation,
    headers: Vec<(String, Interpolation)>,
    metadata: Filter,
}

impl TryFrom<SyncResponse> for Responder {
    type Error = Error;

    fn try_from(settings: SyncResponse) -> Result<Self> {
        Ok(Self {
            status: settings.status,
            headers: settings.headers,
            metadata: settings.metadata_headers.try_into()?,
        })
    }
}

impl Responder {
    pub fn respond(&self, replies: &[Message], accepted_encodings: Option<&HeaderValue>) -> Response {
        if replies.is_empty() {
            return empty(StatusCode::OK);
        }
        let status = match self.status(replies) {
            Ok(status) => status,
            Err(cause) => {
                log_error!("sync_response.status: {cause}");
                return empty(StatusCode::BAD_GATEWAY);
            }
        };
        let mut headers = self.headers(replies);
        let mut content = if let [reply] = replies {
            headers.entry(CONTENT_TYPE).or_insert_with(|| sniffed_type(reply.content()));
            reply.content().clone()
        } else {
            let parts = Vec::from_iter((0..replies.len()).map(|index| self.part(replies, index)));
            let (content_type, content) = multipart::join(&parts);
            headers.insert(CONTENT_TYPE, content_type);
            content
        };
        if accepted_encodings.is_some_and(has_gzip)
            && !content.is_empty()
            && !headers.contains_key(CONTENT_ENCODING)
            && let Some(compressed) = gzip(&content)
        {
            headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
            headers.append(VARY, HeaderValue::from_static("Accept-Encoding"));
            content = compressed;
        }
        let mut response = empty(status).map(|_| body(content));
        *response.headers_mut() = headers;
        response
    }

    fn status(&self, replies: &[Message]) -> Result<StatusCode> {
        let status = StatusCode::from_bytes(&self.status.bytes(replies, 0)?).ok();
        status
            .filter(|status| !status.is_informational())
            .ok_or_else(|| error!("expected a number from 200 to 999"))
    }

    /// The messages are written by now, so a header that can't be sent is only left out.
    fn headers(&self, replies: &[Message]) -> HeaderMap {
        let configured = self.headers.iter().map(|(name, value)| header(name, value, replies, 0));
        let passed = replies.iter().flat_map(|reply| headers::from_metadata(&self.metadata, reply));
        let mut all = HeaderMap::new();
        for header in configured.chain(passed) {
            match header {
                Ok((name, _)) if headers::frames_the_body(&name) => {}
                Ok((name, _)) if all.len() >= MAX_HEADERS && !all.contains_key(&name) => {
                    log_error!("the headers after the first {MAX_HEADERS} are left out of a response");
                    break;
                }
                Ok((name, value)) => _ = all.try_insert(name, value),
                Err(cause) => log_error!("a header is left out of a response: {cause}"),
            }
        }
        all
    }

    /// As in Benthos, only a `content-type` in lower case is for the parts.
    fn part(&self, replies: &[Message], index: usize) -> Part {
        let content = replies[index].content().clone();
        let configured = self.headers.iter().find(|(name, _)| name == "content-type");
        let configured = configured.and_then(|(name, value)| header(name, value, replies, index).ok());
        Part::of_type(configured.map_or_else(|| sniffed_type(&content), |(_, value)| value), content)
    }
}

fn header(name: &str, value: &Interpolation, replies: &[Message], index: usize) -> Result<Header> {
    headers::checked(name.as_bytes(), &value.bytes(replies, index).map_err(|cause| cause.context(name))?)
}

/// Never HTML, so that no reply becomes a page by accident.
fn sniffed_type(content: &[u8]) -> HeaderValue {
    let is_binary = |byte: &u8| *byte < b' ' && !b"\t\n\x0c\r\x1b".contains(byte);
    let is_text = !content.iter().take(SNIFFED_BYTES).any(is_binary);
    HeaderValue::from_static(if is_text { "text/plain; charset=utf-8" } else { OCTET_STREAM })
}

fn has_gzip(accepted: &HeaderValue) -> bool {
    accepted.to_str().unwrap_or_default().split(',').any(|item| {
        let (coding, weight) = item.split_once(';').unwrap_or((item, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|weight| weight.parse::<f32>().ok());
        coding.trim().eq_ignore_ascii_case("gzip") && weight != Some(0.0)
    })
}

fn gzip(content: &[u8]) -> Option<Bytes> {
    let compress = || {
        let mut compressed = Vec::new();
        GzEncoder::new(content, Compression::fast()).read_to_end(&mut compressed).ok()?;
        Some(Bytes::from(compressed))
    };
    if content.len() > QUICK_BYTES { block_in_place(compress) } else { compress() }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::{Entry, Metadata, Value};

    use super::*;

    #[test]
    fn more_metadata_than_a_response_has_room_for_is_left_out() {
        let settings = SyncResponse {
            status: Interpolation::constant("200".to_owned()),
            headers: Vec::new(),
            metadata_headers: Include { include_prefixes: vec!["x-".into()], ..Include::default() },
        };
        let keys = Vec::from_iter((0..40_000).map(|number| format!("x-{number:05}")));
        let entries = Vec::from_iter(keys.iter().map(|key| Entry::new(key.as_bytes(), Value::str("1"))));
        let mut reply = Message::new("hello");
        reply.metadata = Metadata::from_entries(&entries);
        let response = Responder::try_from(settings).unwrap().respond(&[reply], None);
        assert_eq!(response.headers()[CONTENT_TYPE], "text/plain; charset=utf-8");
        assert_eq!(response.headers().len(), MAX_HEADERS + 1);
    }
}
