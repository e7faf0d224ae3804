//! Multipart bodies (RFC 2046), which carry a batch.

use memchr::memmem;
use mime::Mime;
use pipesmith_core::{Bytes, Result, bail, error};
use pipesmith_serve::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use crate::headers::{Header, canonical};

/// An empty part takes far more memory as a message than it does in a body.
const MAX_PARTS: usize = 1_000_000;
const MAX_PART_HEADERS: usize = 256;

pub struct Part {
    pub headers: Vec<Header>,
    pub content: Bytes,
}

impl Part {
    pub fn of_type(content_type: HeaderValue, content: Bytes) -> Self {
        Self { headers: vec![(CONTENT_TYPE, content_type)], content }
    }
}

/// Gives the body's `Content-Type`, and the body.
pub fn join(parts: &[Part]) -> (HeaderValue, Bytes) {
    let boundary = loop {
        let boundary = format!("{:032x}", fastrand::u128(..));
        if parts.iter().all(|part| memmem::find(&part.content, boundary.as_bytes()).is_none()) {
            break boundary;
        }
    };
    let mut body = Vec::new();
    for part in parts {
        body.extend(format!("--{boundary}\r\n").bytes());
        for (name, value) in &part.headers {
            body.extend([&canonical(name)[..], b": ", value.as_bytes(), b"\r\n"].concat());
        }
        body.extend_from_slice(b"\r\n");
        body.extend_from_slice(&part.content);
        body.extend_from_slice(b"\r\n");
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    let content_type = HeaderValue::try_from(format!("multipart/form-data; boundary={boundary}"));
    (content_type.expect("a boundary is hexadecimal"), body.into())
}

/// The content of each part if the headers say that it is multipart, and otherwise the body itself.
pub fn split(headers: &HeaderMap, body: Bytes) -> Result<Vec<Bytes>> {
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !content_type.to_ascii_lowercase().starts_with("multipart/") {
        return Ok(vec![body]);
    }
    let content_type = content_type.parse::<Mime>().ok();
    let Some(boundary) = content_type.as_ref().and_then(|parsed| parsed.get_param(mime::BOUNDARY)) else {
        bail!("the multipart Content-Type names no boundary");
    };
    let (mut parts, mut start, mut line_end) = (Vec::new(), None, &b"\r\n"[..]);
    let dashed = format!("--{}", boundary.as_str());
    for at in memmem::find_iter(&body, &dashed).filter(|&at| at == 0 || body[at - 1] == b'\n') {
        let after = &body[at + dashed.len()..];
        let padding = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_last = after.starts_with(b"--");
        let ending = [&b"\r\n"[..], b"\n"].into_iter().find(|ending| after[padding..].starts_with(ending));
        if !is_last && ending.is_none() {
            continue;
        }
        match start {
            // Some writers end their lines with a bare line feed. The first boundary shows it.
            None => line_end = ending.unwrap_or(line_end),
            Some(start) if body[..at].ends_with(line_end) => {
                parts.push(content(body.slice(start..at), line_end.len())?);
            }
            Some(_) => continue,
        }
        if is_last {
            return Ok(parts);
        }
        if parts.len() == MAX_PARTS {
            bail!("the multipart body has more than {MAX_PARTS} parts");
        }
        start = Some(at + dashed.len() + padding + ending.map_or(0, <[u8]>::len));
    }
    bail!("the multipart body lacks its closing boundary")
}

/// `part` ends with the line end of the next boundary, which in an empty part may end its headers too.
fn content(part: Bytes, line_end: usize) -> Result<Bytes> {
    let mut room = [httparse::EMPTY_HEADER; MAX_PART_HEADERS];
    let Ok(httparse::Status::Complete((start, headers))) = httparse::parse_headers(&part, &mut room) else {
        bail!("a part of the multipart body has malformed headers");
    };
    let content = part.slice(start..(part.len() - line_end).max(start));
    let is_quoted = |header: &httparse::Header| {
        header.name.eq_ignore_ascii_case("content-transfer-encoding")
            && header.value.eq_ignore_ascii_case(b"quoted-printable")
    };
    if !headers.iter().any(is_quoted) {
        return Ok(content);
    }
    let decoded = quoted_printable::decode(&content, quoted_printable::ParseMode::Robust);
    decoded.map(Bytes::from).map_err(|cause| error!("a part of the multipart body is malformed: {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(content_type: &'static str, body: &'static str) -> Result<Vec<Bytes>> {
        split(&HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(content_type))]), body.into())
    }

    #[test]
    fn splits_what_it_joins() {
        let contents = ["one", "", "\r\n--\r\n\r\n"].map(Bytes::from);
        let (content_type, body) =
            join(&contents.clone().map(|content| Part::of_type(HeaderValue::from_static("a/b"), content)));
        assert_eq!(split(&HeaderMap::from_iter([(CONTENT_TYPE, content_type)]), body).unwrap(), contents);
    }

    #[test]
    fn reads_the_forms_that_other_writers_use() {
        let mixed = "Multipart/mixed; boundary=\"b\"";
        let body = "preamble\r\n--b \r\n\r\none\r\n--bc\n--b\r\n--b\r\nA: 1\r\n\r\n--b--\r\nepilogue";
        assert_eq!(parts(mixed, body).unwrap(), ["one\r\n--bc\n--b", ""]);
        let body = "--b\nContent-Transfer-Encoding: quoted-printable\n\na=3Db\n--b\n\nc\r\n--b--";
        assert_eq!(parts(mixed, body).unwrap(), ["a=b", "c\r"]);
        assert_eq!(parts("text/plain", "--b--").unwrap(), ["--b--"]);
    }

    #[test]
    fn a_cut_or_unmarked_body_is_an_error() {
        assert!(parts("multipart/mixed; boundary=b", "--b\r\n\r\none\r\n--b\r\n\r\ntw").is_err());
        assert!(parts("multipart/mixed; boundary=b", "--b\r\n--b--").is_err());
        assert!(parts("multipart/mixed", "--b\r\n\r\none\r\n--b--").is_err());
    }
}
