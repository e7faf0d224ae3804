//! What compiled code works out once and keeps in a `static`.

use std::sync::OnceLock;

use pipesmith_core::{Arena, Result, Value, bail, json};

/// A literal that holds `${VAR}`, so is fixed only when the executable starts.
#[derive(Default)]
pub struct Fixed(OnceLock<Value<'static>>);

impl Fixed {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn fix_string(&self, text: String) {
        self.0.get_or_init(|| Value::str(text.leak()));
    }

    /// Fixes a variable that stands for a whole literal. `source` is how the mapping spells it.
    pub fn fix_literal(&self, text: String, source: &str) -> Result<()> {
        let arena = Box::leak(Box::new(Arena::new()));
        let Ok(value) = json::parse(text.leak().as_bytes(), arena) else {
            bail!(
                "{source} stands for a Bloblang literal, so its value must be a number, a bool, null or \
                 quoted text; to take any text as it is, write \"{source}\" in quotes"
            );
        };
        self.0.get_or_init(|| value.numeric());
        Ok(())
    }

    pub fn get(&self) -> Value<'static> {
        self.0.get().copied().unwrap_or(Value::Null)
    }
}

/// A constant argument, such as a pattern, in the form that its method works with.
pub struct Prepared<T>(OnceLock<Result<T>>);

impl<T> Prepared<T> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Prepares `source` on first use. It must be the same at every call.
    pub fn get(&self, source: &[u8], prepare: fn(&[u8]) -> Result<T>) -> Result<&T> {
        self.0.get_or_init(|| prepare(source)).as_ref().map_err(Clone::clone)
    }
}

impl<T> Default for Prepared<T> {
    fn default() -> Self {
        Self::new()
    }
}
