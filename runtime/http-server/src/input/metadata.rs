//! The metadata that a request gives its messages.

use pipesmith_connector::headers;
use pipesmith_core::{Arena, Entry, Metadata};
use pipesmith_http_common::headers::canonical;
use pipesmith_serve::header::{COOKIE, HOST, HeaderValue, TRANSFER_ENCODING, USER_AGENT};
use pipesmith_serve::{Peer, Request, decoded_path};

use crate::path::Template;

/// Of two with one key, the later wins: headers, the query, the path's parameters, cookies, and
/// last the `http_server_` keys, which a client therefore can't forge.
pub fn of(request: &Request, template: &Template) -> Metadata {
    let (sent, path) = (request.headers(), decoded_path(request.uri()));
    Arena::with(|arena| {
        let mut entries = Vec::new();
        let mut add =
            |key: &[u8], value: &[u8]| entries.push(Entry::new(arena.bytes(key), arena.string(value)));
        for name in sent.keys().filter(|&name| name != HOST && name != TRANSFER_ENCODING) {
            add(&canonical(name), sent[name].as_bytes());
        }
        let query =
            Vec::from_iter(form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes()));
        // Reversed, so that the first of a repeated key wins.
        query.iter().rev().for_each(|(key, value)| add(key.as_bytes(), value.as_bytes()));
        template.read(&path).into_iter().for_each(|(name, value)| add(name.as_bytes(), value));
        sent.get_all(COOKIE).iter().flat_map(cookies).for_each(|(name, value)| add(name, value));

        add(b"http_server_user_agent", sent.get(USER_AGENT).map_or(&[][..], HeaderValue::as_bytes));
        add(b"http_server_request_path", path.as_bytes());
        add(b"http_server_verb", request.method().as_str().as_bytes());
        if let Some(peer) = request.extensions().get::<Peer>() {
            add(b"http_server_remote_ip", peer.address.ip().to_string().as_bytes());
            if let Some((version, suite)) = peer.tls {
                add(b"http_server_tls_version", format!("{version:?}").replace('_', ".").as_bytes());
                add(
                    b"http_server_tls_cipher_suite",
                    format!("{suite:?}").replace("TLS13_", "TLS_").as_bytes(),
                );
            }
        }
        headers::metadata(entries, arena)
    })
}

fn cookies(header: &HeaderValue) -> impl Iterator<Item = (&[u8], &[u8])> {
    header.as_bytes().split(|&byte| byte == b';').filter_map(|cookie| {
        let mut halves = cookie.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
        let name = halves.next().filter(|name| !name.is_empty())?;
        let value = halves.next().unwrap_or_default();
        Some((name, value.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(value)))
    })
}
