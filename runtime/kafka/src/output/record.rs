//! What a message's record is made of.

use std::borrow::Cow;
use std::str::FromStr;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::Filter;
use pipesmith_core::{Arena, Message, Result, Value, bail, error};
use rdkafka::message::{Header, OwnedHeaders};

use crate::{TOMBSTONE, is_topic_name};

pub struct Template {
    pub topic: Interpolation,
    pub key: Option<Interpolation>,
    pub sends_empty_key: bool,
    pub partition: Option<Interpolation>,
    pub timestamp_ms: Option<Interpolation>,
    pub metadata: Filter,
    pub static_headers: Vec<(String, String)>,
}

pub struct Record<'a> {
    pub topic: Cow<'a, str>,
    pub key: Option<Vec<u8>>,
    pub value: Option<&'a [u8]>,
    pub partition: Option<i32>,
    pub timestamp_ms: Option<i64>,
    pub headers: Option<OwnedHeaders>,
}

impl Template {
    pub fn fill<'a>(&'a self, batch: &'a [Message], index: usize) -> Result<Record<'a>> {
        let message = &batch[index];
        let topic = match self.topic.as_constant() {
            Some(topic) => String::from_utf8_lossy(topic),
            None => self.topic.string(batch, index).map_err(|cause| cause.context("topic"))?.into(),
        };
        if !is_topic_name(&topic) {
            bail!("`{:.260}` can't be a topic: use up to 249 letters, digits, `.`, `_` and `-`", topic);
        }
        let key = self.key.as_ref().map(|key| key.bytes(batch, index)).transpose();
        let key =
            key.map_err(|cause| cause.context("key"))?.filter(|key| self.sends_empty_key || !key.is_empty());
        let mut record = Record {
            topic,
            key,
            value: (!is_tombstone(message)).then_some(message.content()),
            partition: number(self.partition.as_ref(), "partition", batch, index)?,
            timestamp_ms: number(self.timestamp_ms.as_ref(), "timestamp_ms", batch, index)?,
            headers: None,
        };
        self.metadata.each(message, |name, value| {
            record.add_header(&String::from_utf8_lossy(name), value);
            Ok(())
        })?;
        self.static_headers.iter().for_each(|(name, value)| record.add_header(name, value.as_bytes()));
        Ok(record)
    }
}

impl Record<'_> {
    fn add_header(&mut self, name: &str, value: &[u8]) {
        self.headers =
            Some(self.headers.take().unwrap_or_default().insert(Header { key: name, value: Some(value) }));
    }
}

/// A tombstone that was read, and is still empty, stays one.
fn is_tombstone(message: &Message) -> bool {
    let is_marked = |arena: &Arena| matches!(message.metadata.get(TOMBSTONE, arena), Some(Value::Bool(true)));
    message.content().is_empty() && Arena::with(is_marked)
}

fn number<T: FromStr>(
    text: Option<&Interpolation>,
    field: &str,
    batch: &[Message],
    index: usize,
) -> Result<Option<T>> {
    let Some(text) = text else { return Ok(None) };
    let text = text.string(batch, index).map_err(|cause| cause.context(field))?;
    let number = text.parse().ok().filter(|_| !text.starts_with('-'));
    number.map(Some).ok_or_else(|| error!("`{field}` must be a whole number, 0 or more, and is `{text:.40}`"))
}

#[cfg(test)]
mod tests {
    use pipesmith_connector::headers::Include;

    use super::*;

    fn template(topic: &str, partition: &str, sends_empty_key: bool) -> Template {
        let text = |text: &str| Interpolation::constant(text.to_owned());
        Template {
            topic: text(topic),
            key: Some(text("")),
            sends_empty_key,
            partition: Some(text(partition)),
            timestamp_ms: None,
            metadata: Include::default().try_into().unwrap(),
            static_headers: Vec::new(),
        }
    }

    #[test]
    fn empty_is_null_only_where_it_should_be() {
        let mut batch = [Message::new(""), Message::new("")];
        batch[1].metadata.set(TOMBSTONE, Value::Bool(true));
        let (sending, dropping) = (template("t", "2", true), template("t", "2", false));
        let (empty, null) = (sending.fill(&batch, 0).unwrap(), dropping.fill(&batch, 1).unwrap());
        assert_eq!((empty.key, empty.value, empty.partition), (Some(Vec::new()), Some(&b""[..]), Some(2)));
        assert_eq!((null.key, null.value), (None, None));
    }

    #[test]
    fn an_impossible_topic_or_partition_is_named() {
        let error = |topic, partition| {
            template(topic, partition, false).fill(&[Message::new("x")], 0).err().unwrap().to_string()
        };
        assert!(error("a b", "0").starts_with("`a b` can't be a topic"));
        assert_eq!(error("t", "-1"), "`partition` must be a whole number, 0 or more, and is `-1`");
    }
}
