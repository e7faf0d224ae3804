//! Headers that are made from messages.

use pipesmith_connector::headers::{Filter, check_line};
use pipesmith_core::{Message, Result, error};
use pipesmith_serve::header::{self, HeaderName, HeaderValue};

/// Leaves a `HeaderMap`, which panics when it is full, room for those that are added later.
pub const MAX_HEADERS: usize = 10_000;

pub type Header = (HeaderName, HeaderValue);

/// Refuses what could split a header. The error leaves out the value.
pub fn checked(name: &[u8], value: &[u8]) -> Result<Header> {
    check_line(name, value)?;
    let mut value = HeaderValue::from_bytes(value.trim_ascii()).ok();
    // Keeps it out of HTTP/2's shared tables, and out of debug output.
    value.iter_mut().for_each(|value| value.set_sensitive(name.eq_ignore_ascii_case(b"authorization")));
    let header = HeaderName::from_bytes(name).ok().zip(value);
    header.ok_or_else(|| error!("`{}` can't be the name of a header", name.escape_ascii()))
}

/// Whether it says where the body ends, which only the connection may.
pub fn frames_the_body(name: &HeaderName) -> bool {
    [header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::TRAILER].contains(name)
}

/// The metadata that passes a filter, but for what describes the connection that it once came on.
pub fn from_metadata(filter: &Filter, message: &Message) -> Vec<Result<Header>> {
    let mut headers = Vec::new();
    let outcome = filter.each(message, |name, value| {
        headers.push(checked(name, value));
        Ok(())
    });
    let is_of_connection = |name: &HeaderName| {
        frames_the_body(name) || [header::HOST, header::CONNECTION, header::UPGRADE].contains(name)
    };
    headers.retain(|header| !header.as_ref().is_ok_and(|(name, _)| is_of_connection(name)));
    headers.extend(outcome.err().map(Err));
    headers
}

/// As Go spells it: `X-Request-Id`.
pub fn canonical(name: &HeaderName) -> Vec<u8> {
    let mut spelt = name.as_str().as_bytes().to_vec();
    for word in spelt.split_mut(|&byte| byte == b'-') {
        word.iter_mut().take(1).for_each(u8::make_ascii_uppercase);
    }
    spelt
}

#[cfg(test)]
mod tests {
    use pipesmith_connector::headers::Exclude;
    use pipesmith_core::Value;

    use super::*;

    #[test]
    fn metadata_can_neither_split_a_header_nor_frame_the_body() {
        let mut message = Message::new("");
        for (key, value) in
            [("Content-Length", "3"), ("Host", "a"), ("a(b", "1"), ("b", "1\r\nc: 2"), ("x-ID", "7")]
        {
            message.metadata.set(key.as_bytes(), Value::str(value));
        }
        let headers = from_metadata(&Exclude::default().into(), &message).into_iter();
        let names = headers.map(|header| header.ok().map(|(name, _)| canonical(&name)));
        assert_eq!(Vec::from_iter(names), [None, None, Some(b"X-Id".to_vec())]);
    }
}
