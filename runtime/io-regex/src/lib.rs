//! Scanners and outputs' settings that need regular expressions.

pub mod re_match;
pub mod switch;

use pipesmith_core::Result;
use pipesmith_io::output::drop_on::Matcher;
use pipesmith_regex::Pattern;

/// Compiles one of `drop_on`'s `error_patterns`.
pub fn matcher(pattern: &str) -> Result<Matcher> {
    let pattern = Pattern::prepare(pattern.as_bytes())?;
    Ok(Box::new(move |text| pattern.is_match(text)))
}
