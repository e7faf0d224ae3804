//! What the generated code of a declared enum calls.

use pipesmith_core::Value;

use crate::{Fit, Record, Unfit};

/// The name and payload of an externally tagged variant: `"name"` or `{"name": payload}`.
/// Anything else has no name.
pub fn split(value: Value<'_>) -> (Option<&str>, Value<'_>) {
    let (name, payload) = match value {
        Value::String(name) => (name, Value::Null),
        Value::Object([entry]) => (entry.key, entry.value),
        _ => return (None, value),
    };
    (str::from_utf8(name).ok(), payload)
}

/// Reads the payload of the variant called `name`.
pub fn payload<T: Record>(payload: Value<'_>, name: &str) -> Fit<T> {
    T::from_value(payload).map_err(|unfit| unfit.within(&name))
}

/// `value` is none of the variants, which `variants` lists, of the enum called `name`.
#[cold]
pub fn unknown(value: Value<'_>, name: &str, variants: &str) -> Unfit {
    let expected = format!("a variant of `{name}` ({variants})");
    match split(value) {
        (Some(found), _) => Unfit::new(format!("expected {expected}, found `{found:.60}`")),
        (None, _) => Unfit::expected(&expected, value),
    }
}
