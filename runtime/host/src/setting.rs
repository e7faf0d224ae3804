//! Parsers for settings that are known only at start. Errors never show the value, which may be a secret.

use std::str::FromStr;
use std::time::Duration;

use pipesmith_core::{Error, Result, error};

pub fn bool(text: &str, field: &str) -> Result<bool> {
    match text.trim() {
        "true" | "True" | "TRUE" => Ok(true),
        "false" | "False" | "FALSE" => Ok(false),
        _ => Err(unfit(field, "true or false")),
    }
}

pub fn int(text: &str, field: &str) -> Result<i64> {
    text.trim().parse().map_err(|_| unfit(field, "a whole number"))
}

pub fn count(text: &str, field: &str) -> Result<usize> {
    text.trim().parse().map_err(|_| unfit(field, "a whole number, 0 or more"))
}

pub fn float(text: &str, field: &str) -> Result<f64> {
    text.trim().parse().map_err(|_| unfit(field, "a number"))
}

pub fn duration(text: &str, field: &str) -> Result<Duration> {
    let nanos = pipesmith_core::duration::parse(text.trim()).ok().and_then(|nanos| u64::try_from(nanos).ok());
    nanos.map(Duration::from_nanos).ok_or_else(|| unfit(field, "a duration such as 500ms or 1m30s"))
}

pub fn choice<T: FromStr>(text: &str, field: &str) -> Result<T> {
    text.parse().map_err(|_| unfit(field, "one of its options"))
}

fn unfit(field: &str, expected: &str) -> Error {
    error!("`{field}` must be {expected}: check the environment variable that sets it")
}
