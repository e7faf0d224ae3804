//! The function of a `rust` processor.

use super::service::Typed;
use crate::source::Text;
use crate::types::{Primitive, Type};

#[derive(Clone, Debug)]
pub struct RustFunction {
    pub name: String,
    /// Absent for an operator of the user's own crate.
    pub inline: Option<Text>,
    pub input: Typed,
    /// Without the `Option` of one that `drops`.
    pub output: Typed,
    pub drops: bool,
    /// Set by the type checker where the input relies on a `schema`.
    pub skips_flagged: bool,
}

impl RustFunction {
    /// Whether a value of this type is the payload itself, rather than its JSON.
    pub fn is_raw(ty: &Type) -> bool {
        matches!(ty.primitive(), Some(Primitive::String | Primitive::Bytes))
    }
}
