//! Why a value is not of a declared type, and where in it.

use std::fmt;

use pipesmith_core::{Error, Value};

/// The outcome of fitting a value to a type.
pub type Fit<T> = Result<T, Unfit>;

/// A value that doesn't fit its type.
#[derive(Debug)]
pub struct Unfit(Box<Detail>);

#[derive(Debug)]
struct Detail {
    /// Dotted, as in Bloblang. Empty for the value itself.
    path: String,
    problem: String,
}

impl Unfit {
    #[cold]
    pub fn new(problem: String) -> Self {
        Self(Box::new(Detail { path: String::new(), problem }))
    }

    /// `found` is of another kind than the type called `expected`.
    #[cold]
    pub fn expected(expected: &str, found: Value<'_>) -> Self {
        let found = if crate::is_absent(found) { "no value" } else { found.type_name() };
        Self::new(format!("expected {expected}, found {found}"))
    }

    /// The same problem, seen from the object or array that holds the value at `segment`.
    #[cold]
    pub fn within(mut self, segment: &dyn fmt::Display) -> Self {
        let inner = &self.0.path;
        self.0.path = if inner.is_empty() { segment.to_string() } else { format!("{segment}.{inner}") };
        self
    }
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "field `{}`: ", self.0.path)?;
        }
        f.write_str(&self.0.problem)
    }
}

impl From<Unfit> for Error {
    #[cold]
    fn from(unfit: Unfit) -> Self {
        Error::new(unfit.to_string())
    }
}
