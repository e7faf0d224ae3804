//! Bloblang's everyday functions and methods.
//!
//! Each is a plain function of the arena, its state if it has one, its target if it is a method, and its
//! arguments. The compiler's descriptions say which is which.

pub mod arrays;
pub mod coercion;
pub mod conversions;
pub mod counters;
pub mod environment;
pub mod escapes;
pub mod file_paths;
pub mod general;
pub mod json;
pub mod letter_case;
mod math;
pub mod merging;
pub mod numbers;
pub mod objects;
pub mod ordering;
pub mod picking;
pub mod queries;
pub mod random;
pub mod runes;
pub mod strings;

use pipesmith_core::{Arena, Result, Value};

/// An argument that the method evaluates, given the context to evaluate it in.
pub type Query<'q, 'a> = &'q mut dyn FnMut(Value<'a>) -> Result<Value<'a>>;

/// `text` as bytes if `model` is bytes, and otherwise as a string.
#[inline]
fn like<'a>(model: Value, text: &'a [u8]) -> Value<'a> {
    if matches!(model, Value::Bytes(_)) { Value::Bytes(text) } else { Value::String(text) }
}

/// An index, or -1 for none.
fn position<'a>(index: Option<usize>) -> Value<'a> {
    Value::Int(index.map_or(-1, |index| index as i64))
}

/// An array whose size the input decides.
#[inline]
fn gather<'a>(arena: &'a Arena, items: impl Iterator<Item = Value<'a>>) -> Result<Value<'a>> {
    let mut gathered = arena.vec(items.size_hint().0.max(4));
    for item in items {
        arena.reserve(size_of_val(&*gathered))?;
        gathered.push(item);
    }
    Ok(Value::Array(gathered.into_bump_slice()))
}

/// Says where in a collection something failed.
trait Within {
    fn in_item(self, index: usize) -> Self;
    fn in_entry(self, key: &[u8]) -> Self;
}

impl<T> Within for Result<T> {
    #[inline]
    fn in_item(self, index: usize) -> Self {
        self.map_err(|error| error.context(format_args!("item {index}")))
    }

    #[inline]
    fn in_entry(self, key: &[u8]) -> Self {
        self.map_err(|error| error.context(format_args!("key `{}`", String::from_utf8_lossy(key))))
    }
}

#[cfg(test)]
mod testing {
    use pipesmith_core::{Arena, Result, Value, json};

    /// Calls a method on a JSON document, and gives the result as JSON or else the error's text.
    pub fn on(
        target: &str,
        method: impl for<'a> FnOnce(&'a Arena, Value<'a>) -> Result<Value<'a>>,
    ) -> String {
        let arena = Arena::new();
        let mut out = Vec::new();
        let result = method(&arena, json::parse(target.as_bytes(), &arena).unwrap());
        match result.and_then(|value| json::write(value, &mut out)) {
            Ok(()) => String::from_utf8(out).unwrap(),
            Err(error) => error.to_string(),
        }
    }
}
