//! Checks of literal arguments, by the code that reads them at run time.

use pipesmith_core::{Result, error};

use super::Objection;
use crate::bloblang::ast::Literal;

/// Refuses a string that `read` rejects.
pub(super) fn refuse<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), Objection> {
    rejection(literal, read).map_err(Objection::Refused)
}

/// Warns of a string that `read` rejects, where Benthos loads the mapping all the same.
pub(super) fn warn<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), Objection> {
    rejection(literal, read).map_err(Objection::Doomed)
}

fn rejection<T>(literal: &Literal, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<(), String> {
    match literal {
        Literal::String(text) => read(text).map(drop).map_err(|cause| cause.to_string()),
        _ => Ok(()),
    }
}

pub(super) fn timestamp(literal: &Literal) -> Result<(), Objection> {
    refuse(literal, |text| {
        let time = pipesmith_core::Timestamp::parse_rfc3339(text);
        time.map(drop).ok_or_else(|| error!("expected an RFC 3339 time, such as 2030-01-31T12:00:00Z"))
    })
}
