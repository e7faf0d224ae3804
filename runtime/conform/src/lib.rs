//! Checks a pipeline's messages against their declared types, and never rewrites them.
//!
//! The compiler writes each type as a static [`Shape`]. A message that fits is usually known to
//! from the scanner's tokens alone (`glance`), in the same walk that decodes what is read (`reading`).
//! Any other is decoded whole, for a `verdict` that names the field.

mod glance;
pub mod output;
mod properties;
mod reading;
mod shape;
#[cfg(test)]
mod tests;
mod verdict;

use pipesmith_bloblang::Requirement;
use pipesmith_core::json::{self, View};
use pipesmith_core::{Arena, Result, Value};
pub use properties::Properties;
pub use shape::{Member, Shape};

/// A declared type, under the name that `schema` gives it.
pub struct Schema {
    pub name: &'static str,
    pub shape: &'static Shape,
}

impl Schema {
    fn check_json(&self, content: &[u8], arena: &Arena) -> Result<()> {
        match json::inspect(content, arena, |document| self.admits(document, &mut [])) {
            Ok(true) => Ok(()),
            _ => self.check(json::parse(content, arena)),
        }
    }
}

impl Requirement for Schema {
    fn admits<'a>(&self, document: View<'_, 'a>, slots: &mut [Value<'a>]) -> bool {
        glance::fits(self.shape, document, slots)
    }

    fn read<'a>(&self, document: View<'_, 'a>) -> Option<Value<'a>> {
        let mut value = Value::Null;
        (document.reserve().is_ok() && reading::read(self.shape, document, &mut value)).then_some(value)
    }

    fn check(&self, document: Result<Value>) -> Result<()> {
        document
            .and_then(|document| Ok(verdict::fit(self.shape, document)?))
            .map_err(|error| error.context(format_args!("the message doesn't fit `{}`", self.name)))
    }
}
