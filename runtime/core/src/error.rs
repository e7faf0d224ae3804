//! The runtime's one error type.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::Value;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message for the user. It is one pointer wide, so that a `Result<Value>` is no bigger than a `Value`.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Arc<String>);

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Arc::new(message.into()))
    }

    /// Names the type that was found and never the value, which may be a secret.
    #[cold]
    pub fn wrong_type(expected: &str, found: Value) -> Self {
        Self::new(format!("expected {expected} value, got {}", found.type_name()))
    }

    /// Reads `context: cause`.
    #[cold]
    #[must_use]
    pub fn context(self, context: impl Display) -> Self {
        Self::new(format!("{context}: {self}"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// Makes an [`Error`] as `format!` makes a string.
#[macro_export]
macro_rules! error {
    ($($format:tt)*) => { $crate::Error::new(::std::format!($($format)*)) };
}

/// Returns an [`Error`] made as `format!` makes a string.
#[macro_export]
macro_rules! bail {
    ($($format:tt)*) => { return ::std::result::Result::Err($crate::error!($($format)*)) };
}
