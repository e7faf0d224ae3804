//! The step of a chain that checks a message against its `schema`.

use pipesmith_core::json::{self, View};
use pipesmith_core::{Result, Site, Value};

use crate::frame::Frame;

/// What a payload must be.
pub trait Requirement {
    /// A quick look that is never wrong when it says yes. It fills the slots that the type is marked with.
    fn admits<'a>(&self, document: View<'_, 'a>, slots: &mut [Value<'a>]) -> bool;

    /// Decodes a document that the same look admits.
    fn read<'a>(&self, document: View<'_, 'a>) -> Option<Value<'a>>;

    /// The verdict on a payload's document, or on the failure to read one.
    fn check(&self, document: Result<Value>) -> Result<()>;
}

/// What a check decodes as it goes, so that later steps need no scan of their own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decoding {
    Whole,
    /// The fields that are marked in the type, which are all that is selected.
    Marked,
    /// The selection, in a walk of its own, since it has paths that the type doesn't lead along.
    Selection,
}

impl Frame<'_> {
    /// Flags a message that doesn't fit, unless it is flagged already.
    pub fn require(&self, requirement: &dyn Requirement, decoding: Decoding, site: &'static Site) {
        if !self.is_flagged()
            && !self.admits_unread(requirement, decoding)
            && let Err(error) = requirement.check(self.this())
        {
            self.flag(error, site);
        }
    }

    fn admits_unread(&self, requirement: &dyn Requirement, decoding: Decoding) -> bool {
        let Some(bytes) = self.unread_bytes() else { return false };
        let admitted = json::inspect(bytes, self.arena, |document| {
            if decoding == Decoding::Whole {
                self.document.set(requirement.read(document));
                return self.document.get().is_some();
            }
            let slots = self.arena.filled(self.reads.map_or(0, |reads| reads.slots), Value::Null);
            let is_admitted = requirement.admits(document, slots);
            let unmarked = self.reads.filter(|_| decoding == Decoding::Selection);
            if is_admitted && unmarked.is_none_or(|reads| document.select(reads.selection, slots).is_ok()) {
                self.slots.set(slots);
            }
            is_admitted
        });
        admitted.unwrap_or(false)
    }
}
