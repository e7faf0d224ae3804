//! A message's metadata.

use crate::{Arena, Bytes, Entry, Value, object, packed};

/// Typed values by key, kept as one packed object so that messages can share it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata(Bytes);

impl Metadata {
    /// `entries` are sorted, with no key twice.
    pub fn from_entries(entries: &[Entry]) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        let mut bytes = Vec::with_capacity(32 * entries.len());
        packed::write(Value::Object(entries), &mut bytes);
        Self(bytes.into())
    }

    /// Takes what [`packed::write`] wrote for an object.
    #[inline]
    pub fn from_packed(bytes: Bytes) -> Self {
        // An object without entries is only a tag and a length.
        if bytes.len() <= 2 { Self::default() } else { Self(bytes) }
    }

    /// What [`Metadata::from_packed`] takes.
    #[inline]
    pub fn as_packed(&self) -> &Bytes {
        &self.0
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sorted by key.
    #[inline]
    pub fn entries<'a>(&'a self, arena: &'a Arena) -> &'a [Entry<'a>] {
        if self.is_empty() { &[] } else { packed::read(&self.0, arena).as_object().unwrap_or_default() }
    }

    #[inline]
    pub fn get<'a>(&'a self, key: &[u8], arena: &'a Arena) -> Option<Value<'a>> {
        object::get(self.entries(arena), key)
    }

    pub fn set(&mut self, key: &[u8], value: Value) {
        *self =
            Arena::with(|arena| Self::from_entries(object::insert(arena, self.entries(arena), key, value)));
    }

    pub fn remove(&mut self, key: &[u8]) {
        *self = Arena::with(|arena| Self::from_entries(object::remove(arena, self.entries(arena), key)));
    }
}
