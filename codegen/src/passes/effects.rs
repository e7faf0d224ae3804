//! What a mapping depends on, beyond the one message that it is given.

use crate::bloblang::ast::{ExprKind, Mapping};
use crate::bloblang::library::Effect;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It keeps state between messages, so they must reach it in order.
    pub is_ordered: bool,
    /// It needs to know its batch: its place there, the size, or the other messages.
    pub reads_batch: bool,
    /// It reads the other messages of its batch.
    pub reads_neighbours: bool,
}

impl Effects {
    pub fn of<'m>(mappings: impl IntoIterator<Item = &'m Mapping>) -> Self {
        let mut effects = Self::default();
        for mapping in mappings {
            mapping.walk(&mut |expr| {
                let ExprKind::Call(call) = &expr.kind else { return };
                let name = call.builtin.name;
                effects.is_ordered |= call.builtin.effect == Effect::Ordered;
                effects.reads_neighbours |= matches!(name, "from" | "from_all");
                effects.reads_batch |= matches!(name, "from" | "from_all" | "batch_index" | "batch_size");
            });
        }
        effects
    }
}
