//! Declared types at run time: their JSON and raw forms, and their Bloblang values.
//!
//! The compiler implements [`Record`] for each declared object and enum, as a few calls into
//! [`object`] and [`variant`]. Everything else is implemented here and compiled once.

mod containers;
pub mod mapped;
pub mod object;
pub mod raw;
mod scalars;
#[cfg(test)]
mod tests;
mod unfit;
pub mod variant;

use pipesmith_core::json;

pub use pipesmith_core::json::{Selected, Selection};
pub use pipesmith_core::{Arena, Result, Value};
pub use raw::Raw;
pub use serde;
pub use unfit::{Fit, Unfit};

/// A value of a declared type.
pub trait Record: Sized {
    /// Reads a value. Undeclared fields are dropped, and a missing field reads as null.
    fn from_value(value: Value<'_>) -> Fit<Self>;

    /// The value that [`Record::from_value`] reads back: its fields have the names that are read.
    fn to_value<'a>(&'a self, arena: &'a Arena) -> Value<'a>;

    /// Appends the JSON that `serde_json` would write.
    fn write_json(&self, out: &mut Vec<u8>);

    /// Reads JSON. Objects override this, to pass over what they don't declare.
    fn read_json(text: &[u8], arena: &Arena) -> Result<Self> {
        read_whole(text, arena)
    }

    /// Reads a list of this type. `u8` overrides this, to take Bloblang's bytes too.
    fn list_from_value(value: Value<'_>) -> Fit<Vec<Self>> {
        containers::list(value)
    }
}

/// Decodes a record under the `json` converter.
pub fn from_json<T: Record>(text: &[u8]) -> Result<T> {
    Arena::with(|arena| T::read_json(text, arena))
}

/// Appends a form of the record that loses nothing, as JSON's renames and numbers may.
pub fn pack<T: Record>(record: &T, out: &mut Vec<u8>) {
    Arena::with(|arena| pipesmith_core::packed::write(record.to_value(arena), out));
}

/// The record that [`pack`] wrote, with any NaN or infinity that a step's Rust had put in it.
pub fn unpack<T: Record>(packed: &[u8]) -> Result<T> {
    Arena::with(|arena| {
        let value = pipesmith_core::packed::read(packed, arena);
        Ok(scalars::taking_any_float(|| T::from_value(value))?)
    })
}

fn read_whole<T: Record>(text: &[u8], arena: &Arena) -> Result<T> {
    Ok(T::from_value(json::parse(text, arena)?)?)
}

/// Whether a value stands for nothing: null, or a mapping's way of leaving something out.
fn is_absent(value: Value<'_>) -> bool {
    matches!(value, Value::Null | Value::Nothing | Value::Deleted)
}
