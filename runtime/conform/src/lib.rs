//! Checks a pipeline's messages against their declared types, and never rewrites them.
//!
//! The compiler writes each type as a static [`Shape`]. A message that fits is usually known to
//! from the scanner's tokens alone (`glance`); any other is decoded, for a `verdict` that names the field.

mod glance;
pub mod output;
mod shape;
#[cfg(test)]
mod tests;
mod verdict;

use pipesmith_bloblang::Requirement;
use pipesmith_core::json::{self, View};
use pipesmith_core::{Arena, Result, Value};
pub use shape::{Member, Shape};

/// A declared type, under the name that `schema` gives it.
pub struct Schema {
    pub name: &'static str,
    pub shape: &'static Shape,
}

impl Schema {
    fn check_json(&self, content: &[u8], arena: &Arena) -> Result<()> {
        match json::inspect(content, arena, |document| self.admits(document)) {
            Ok(true) => Ok(()),
            _ => self.check(json::parse(content, arena)),
        }
    }
}

impl Requirement for Schema {
    fn admits(&self, document: View) -> bool {
        glance::fits(self.shape, document)
    }

    fn check(&self, document: Result<Value>) -> Result<()> {
        document
            .and_then(|document| Ok(verdict::fit(self.shape, document)?))
            .map_err(|error| error.context(format_args!("the message doesn't fit `{}`", self.name)))
    }
}
