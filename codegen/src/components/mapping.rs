//! The processors that run Bloblang. Each becomes a chain of one step, which a pass may lengthen.

use super::{Component, Type, processor};
use crate::bloblang::ast::Mapping;
use crate::graph::chain::{Chain, Site, Step};
use crate::graph::{Node, Value};

pub const ALL: &[Component] = &[
    MAPPING,
    chained("bloblang", "The older name of `mapping`.")
        .example("root.total = this.price * this.count")
        .finish(|node, _| into_chain(node, Step::Mapping)),
    chained("mutation", "Edits each message in place with Bloblang; a failure keeps earlier writes.")
        .example("root.password = deleted()")
        .finish(|node, _| into_chain(node, Step::Mutation)),
];

pub const MAPPING: Component =
    chained("mapping", "Makes a new message from each with Bloblang; a failure leaves it as it was.")
        .example("root.name = this.user.name.uppercase()")
        .finish(|node, _| into_chain(node, Step::Mapping));

const fn chained(name: &'static str, summary: &'static str) -> Component {
    processor(name, "processors::chain", summary).settings(Type::Mapping)
}

fn into_chain(node: &mut Node, step: fn(Site, Mapping) -> Step) {
    if let Some(mapping) = node.settings.mapping().cloned() {
        node.settings.value = Value::Chain(Chain::new(node.span, vec![step(Site::of(node), mapping)]));
    }
}
