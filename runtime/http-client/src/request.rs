//! Makes a request of a batch.

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::Filter;
use pipesmith_core::{Bytes, Concurrency, Message, Result, bail};
use pipesmith_http_common::OCTET_STREAM;
use pipesmith_http_common::headers::{self, Header, MAX_HEADERS};
use pipesmith_http_common::multipart::{self, Part};
use pipesmith_serve::header::{CONTENT_DISPOSITION, CONTENT_TYPE, HeaderMap, HeaderValue};
use pipesmith_serve::hyper::Method;

use crate::transport::Request;
use crate::url::Url;

pub struct Template {
    pub verb: Method,
    pub url: Interpolation,
    pub headers: Vec<(String, Interpolation)>,
    pub metadata: Filter,
}

/// What a request's body is.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// The message, or one part for each if there are several.
    Batch,
    Payload(Option<&'a Interpolation>),
    Form(&'a [FormPart]),
}

/// An item of the output's `multipart`.
pub struct FormPart {
    pub content_type: Interpolation,
    pub content_disposition: Interpolation,
    pub body: Interpolation,
}

impl Template {
    /// Refuses what would fail for every message.
    pub fn check(&self) -> Result<()> {
        if let Some(url) = self.url.as_constant() {
            Url::parse(&String::from_utf8_lossy(url))?;
        }
        let check = |(name, value): &(String, Interpolation)| {
            headers::checked(name.as_bytes(), value.as_constant().unwrap_or_default()).map(drop)
        };
        self.headers.iter().try_for_each(check)
    }

    pub fn concurrency(&self) -> Concurrency {
        self.headers.iter().map(|(_, value)| value.concurrency()).fold(self.url.concurrency(), Ord::max)
    }

    /// The batch is never empty. Its first message gives the URL and the headers.
    pub fn make(&self, batch: &[Message], content: Content) -> Result<Request> {
        let url = Url::parse(&self.url.string(batch, 0).map_err(|cause| cause.context("url"))?)?;
        let configured = self.headers.iter().map(|(name, value)| header(name, value, batch, 0));
        let passed = headers::from_metadata(&self.metadata, &batch[0]);
        let (mut all, mut content_type) = (HeaderMap::new(), None);
        for (place, header) in configured.chain(passed).enumerate() {
            let (name, value) = header?;
            if place >= MAX_HEADERS {
                bail!("the request would have more than {MAX_HEADERS} headers");
            } else if name == CONTENT_TYPE {
                // The config's first one counts, and never one from metadata.
                let is_configured = place < self.headers.len();
                content_type = content_type.or(is_configured.then_some(value));
            } else if !headers::frames_the_body(&name) {
                all.append(name, value);
            }
        }
        let content_type = content_type.unwrap_or(HeaderValue::from_static(OCTET_STREAM));
        let (content_type, body) = match (content, batch) {
            (Content::Payload(None), _) => (content_type, Bytes::new()),
            (Content::Payload(Some(payload)), _) => {
                (content_type, payload.bytes(batch, 0).map_err(|cause| cause.context("payload"))?.into())
            }
            (Content::Batch, [message]) => (content_type, message.content().clone()),
            (Content::Batch, _) => join((0..batch.len()).map(|index| self.part(batch, index)))?,
            (Content::Form(parts), _) => join(parts.iter().map(|part| part.make(batch)))?,
        };
        all.insert(CONTENT_TYPE, content_type);
        Ok(Request { verb: self.verb.clone(), url, headers: all, body })
    }

    fn part(&self, batch: &[Message], index: usize) -> Result<Part> {
        let content_type =
            match self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
                Some((name, value)) => header(name, value, batch, index)?.1,
                None => HeaderValue::from_static(OCTET_STREAM),
            };
        let mut part = Part::of_type(content_type, batch[index].content().clone());
        for header in headers::from_metadata(&self.metadata, &batch[index]) {
            part.headers.extend(Some(header?).filter(|(name, _)| name != CONTENT_TYPE));
        }
        Ok(part)
    }
}

impl FormPart {
    fn make(&self, batch: &[Message]) -> Result<Part> {
        let mut headers = vec![
            header(CONTENT_DISPOSITION.as_str(), &self.content_disposition, batch, 0)?,
            header(CONTENT_TYPE.as_str(), &self.content_type, batch, 0)?,
        ];
        headers.retain(|(_, value)| !value.is_empty());
        let content = self.body.bytes(batch, 0).map_err(|cause| cause.context("a part's body"))?;
        Ok(Part { headers, content: content.into() })
    }
}

fn header(name: &str, value: &Interpolation, batch: &[Message], index: usize) -> Result<Header> {
    let value =
        value.bytes(batch, index).map_err(|cause| cause.context(format_args!("the header `{name}`")))?;
    headers::checked(name.as_bytes(), &value)
}

fn join(parts: impl Iterator<Item = Result<Part>>) -> Result<(HeaderValue, Bytes)> {
    Ok(multipart::join(&parts.collect::<Result<Vec<_>>>()?))
}
