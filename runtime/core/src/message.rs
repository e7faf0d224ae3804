//! The message, and what travels with it.

use std::sync::Arc;

use crate::{Arena, Bytes, Error, Metadata, Result, Site, Value, json, packed};

/// Content with metadata. Clones share their bytes.
#[derive(Clone, Debug, Default)]
pub struct Message {
    content: Bytes,
    /// The packed value that `content` was written from, where JSON would lose some of its types.
    structure: Option<Box<Bytes>>,
    failure: Option<Arc<Failure>>,
    pub metadata: Metadata,
    /// Adjacent messages with one number are a logical batch.
    pub batch: u32,
    /// Which input message of the chunk this came from, or [`Message::MANY`].
    pub origin: u32,
}

/// Why a message is flagged.
#[derive(Clone, Debug)]
pub struct Failure {
    pub error: Error,
    pub site: Option<Site>,
}

impl Message {
    /// The origin of a message that was merged from several.
    pub const MANY: u32 = u32::MAX;

    #[inline]
    pub fn new(content: impl Into<Bytes>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    #[inline]
    pub fn content(&self) -> &Bytes {
        &self.content
    }

    #[inline]
    pub fn set_content(&mut self, content: impl Into<Bytes>) {
        self.set_encoded(content.into(), None);
    }

    /// The structure that was kept, or else the content parsed as JSON.
    #[inline]
    pub fn document<'a>(&'a self, arena: &'a Arena) -> Result<Value<'a>> {
        match self.structure() {
            Some(structure) => Ok(packed::read(structure, arena)),
            None => json::parse(&self.content, arena),
        }
    }

    /// Writes `document` as JSON, and keeps its structure too if reading that back would change a type.
    pub fn set_document(&mut self, document: Value) -> Result<()> {
        let mut content = Vec::with_capacity(128);
        let structure = (!json::write_faithfully(document, &mut content)?).then(|| {
            let mut structure = Vec::with_capacity(content.len());
            packed::write(document, &mut structure);
            structure.into()
        });
        self.set_encoded(content.into(), structure);
        Ok(())
    }

    /// `structure` is what [`packed::write`] wrote for the value that `content` shows.
    #[inline]
    pub fn set_encoded(&mut self, content: Bytes, structure: Option<Bytes>) {
        self.content = content;
        self.structure = structure.map(Box::new);
    }

    #[inline]
    pub fn structure(&self) -> Option<&Bytes> {
        self.structure.as_deref()
    }

    #[inline]
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_deref()
    }

    pub fn fail(&mut self, error: Error) {
        self.failure = Some(Arc::new(Failure { error, site: None }));
    }

    pub fn fail_at(&mut self, error: Error, site: Site) {
        self.failure = Some(Arc::new(Failure { error, site: Some(site) }));
    }

    #[inline]
    pub fn clear_failure(&mut self) {
        self.failure = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_structure_only_where_json_loses_types() {
        let (arena, mut message) = (Arena::new(), Message::default());
        message.set_document(Value::Array(&[Value::Bytes(b"abc")])).unwrap();
        assert_eq!(message.content(), r#"["YWJj"]"#);
        assert!(matches!(message.document(&arena), Ok(Value::Array([Value::Bytes(b"abc")]))));
        message.set_document(Value::Array(&[Value::str("abc")])).unwrap();
        assert!(message.structure().is_none());
    }

    #[test]
    fn a_clone_has_its_own_typed_metadata() {
        let (arena, mut message) = (Arena::new(), Message::default());
        message.metadata.set(b"count", Value::Int(2));
        let clone = message.clone();
        message.metadata.remove(b"count");
        assert!(message.metadata.is_empty());
        assert!(matches!(clone.metadata.get(b"count", &arena), Some(Value::Int(2))));
    }
}
