//! What `this` and the names of lambdas refer to at a point in an expression.

use proc_macro2::Ident;

#[derive(Clone, Default)]
pub enum This {
    #[default]
    Payload,
    /// Under a `match` with no subject, where a payload that isn't JSON reads as null.
    PayloadOrNull,
    Local(Ident),
}

#[derive(Clone, Default)]
pub struct Scope {
    pub this: This,
    /// What `this` goes back to when a lambda takes the context for its parameter.
    outer: This,
    parameters: Vec<(String, Ident)>,
    /// Whether `json()` may be reading another message: under `from`, or in a map.
    pub may_have_moved: bool,
}

impl Scope {
    pub fn with_this(&self, this: This) -> Self {
        Self { this, outer: self.this.clone(), ..self.clone() }
    }

    pub fn with_parameter(&self, name: &str, local: Ident) -> Self {
        let mut scope = Self { this: self.outer.clone(), outer: This::Payload, ..self.clone() };
        scope.parameters.push((name.to_owned(), local));
        scope
    }

    pub fn moved(&self) -> Self {
        Self { may_have_moved: true, ..self.clone() }
    }

    /// Panics on a name that no lambda declares, which the parser reads as a field instead.
    pub fn parameter(&self, name: &str) -> &Ident {
        let found = self.parameters.iter().rfind(|(declared, _)| declared == name);
        &found.unwrap_or_else(|| panic!("no lambda declares `{name}`")).1
    }
}
