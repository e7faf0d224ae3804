//! Reads a component that is the use of a template.

use super::{Place, Reader};
use crate::components::Kind;
use crate::graph::Node;
use crate::source::Text;
use crate::templates;
use crate::yaml::Yaml;

const MAX_DEPTH: usize = 20;

/// The templates that are being expanded, one inside another.
#[derive(Default)]
pub(super) struct Nesting {
    depth: usize,
    /// Once set, none is expanded: one that uses itself twice would reach the limit a million times.
    is_past_limit: bool,
}

impl Reader<'_> {
    /// Reads what a template makes, with the keys that stand beside the template's name in `whole`.
    pub(super) fn template_component(
        &mut self,
        index: usize,
        name: &Text,
        settings: &Yaml,
        whole: &Yaml,
        place: Place,
    ) -> Option<Node> {
        if self.nesting.is_past_limit {
            return None;
        }
        if self.nesting.depth >= MAX_DEPTH {
            self.nesting.is_past_limit = true;
            let message = format!("templates use one another deeper than the limit of {MAX_DEPTH}");
            self.cx.error(name.span(), message);
            return None;
        }
        let label = whole.get("label").and_then(Yaml::as_str).unwrap_or_default();
        let made = templates::expand(index, settings, label, name.span(), self.cx)?;
        let mut entries = made.expect_map("what the template makes", self.cx)?.to_vec();
        let kind = self.cx.templates.all[index].kind;
        for (key, value) in whole.as_map()?.iter().filter(|(key, _)| key.as_str() != name.as_str()) {
            let at = entries.iter().position(|(other, _)| other.as_str() == key.as_str());
            let inner = at.map(|at| entries.remove(at).1);
            entries.push((key.clone(), merged(inner.as_ref(), value, kind)));
        }
        self.nesting.depth += 1;
        let node = self.component(&Yaml::map(entries, whole.span), kind, place);
        self.nesting.depth -= 1;
        node
    }
}

/// What is written beside a template replaces what it makes, but lists of processors are joined, with
/// the template's own the nearer to the outside world.
fn merged(made: Option<&Yaml>, beside: &Yaml, kind: Kind) -> Yaml {
    match (made.and_then(Yaml::as_list), beside.as_list()) {
        (Some(inner), Some(outer)) if kind == Kind::Input => Yaml::list([inner, outer].concat(), beside.span),
        (Some(inner), Some(outer)) => Yaml::list([outer, inner].concat(), beside.span),
        _ => beside.clone(),
    }
}
