//! The step of a chain that checks a message against its `schema`.

use pipesmith_core::json::{self, View};
use pipesmith_core::{Result, Site, Value};

use crate::frame::Frame;

/// What a payload must be.
pub trait Requirement {
    /// A quick look that is never wrong when it says yes.
    fn admits(&self, document: View) -> bool;

    /// The verdict on a payload's document, or on the failure to read one.
    fn check(&self, document: Result<Value>) -> Result<()>;
}

impl Frame<'_> {
    /// Flags a message that doesn't fit, unless it is flagged already. The scan that this takes also
    /// decodes what later steps read: their selection, or everything if they read it `whole`.
    pub fn require(&self, requirement: &dyn Requirement, whole: bool, site: &'static Site) {
        if !self.is_flagged()
            && !self.admits_unread(requirement, whole)
            && let Err(error) = requirement.check(self.this())
        {
            self.flag(error, site);
        }
    }

    fn admits_unread(&self, requirement: &dyn Requirement, whole: bool) -> bool {
        let Some(bytes) = self.unread_bytes() else { return false };
        let admitted = json::inspect(bytes, self.arena, |document| {
            if whole {
                self.document.set(document.decode().ok());
            } else if let Some(reads) = self.reads {
                let slots = self.arena.filled(reads.slots, Value::Null);
                if document.select(reads.selection, slots).is_ok() {
                    self.slots.set(slots);
                }
            }
            requirement.admits(document)
        });
        admitted.unwrap_or(false)
    }
}
