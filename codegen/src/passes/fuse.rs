//! Joins neighbouring processors into one chain, so that nothing is serialised between them.
//!
//! A chain takes each message through all of its steps, where separate processors take a whole
//! batch through each. So a step is fused only if it cannot tell the difference.

use super::effects::Effects;
use crate::components::mapping::MAPPING;
use crate::graph::chain::{Case, Chain, Site, Step};
use crate::graph::{Node, Setting, Value};

pub fn in_setting(setting: &mut Setting) {
    match &mut setting.value {
        Value::Component(node) => in_node(node),
        Value::Processors(nodes) => in_list(nodes, false),
        Value::List(items) => items.iter_mut().for_each(in_setting),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| in_setting(item)),
        Value::Object(fields) => fields.iter_mut().for_each(|(_, field)| in_setting(field)),
        _ => {}
    }
}

pub fn in_node(node: &mut Node) {
    match &mut node.settings.value {
        Value::Processors(children) => in_list(children, node.component.name == "try"),
        _ => in_setting(&mut node.settings),
    }
    in_list(&mut node.processors, false);
}

/// Under `try`, each processor of the list skips flagged messages, and so must each step.
fn in_list(nodes: &mut Vec<Node>, under_try: bool) {
    let mut run: Option<(Node, Vec<Step>)> = None;
    for mut node in std::mem::take(nodes) {
        match (steps_of(&node), &mut run) {
            (Some(steps), Some((_, so_far))) => so_far.extend(steps),
            (Some(steps), None) => run = Some((node, steps)),
            (None, _) => {
                nodes.extend(run.take().map(|(first, steps)| fused(first, steps, under_try)));
                in_node(&mut node);
                nodes.push(node);
            }
        }
    }
    nodes.extend(run.map(|(first, steps)| fused(first, steps, under_try)));
}

fn fused(mut first: Node, steps: Vec<Step>, under_try: bool) -> Node {
    let steps = if under_try { vec![Step::Try(None, steps)] } else { steps };
    first.settings.value = Value::Chain(Chain::new(first.span, steps));
    Node { component: &MAPPING, ..first }
}

/// What a processor does, as steps, if all of it can be fused.
fn steps_of(node: &Node) -> Option<Vec<Step>> {
    let steps = match (node.component.name, &node.settings.value) {
        (_, Value::Chain(chain)) => chain.steps.clone(),
        ("noop", _) => Vec::new(),
        ("try", Value::Processors(children)) => {
            vec![Step::Try(Some(Site::of(node)), steps_of_all(children)?)]
        }
        ("catch", Value::Processors(children)) => vec![Step::Catch(Site::of(node), steps_of_all(children)?)],
        ("switch", Value::List(cases)) => {
            vec![Step::Switch(Site::of(node), cases.iter().map(case_of).collect::<Option<_>>()?)]
        }
        _ => return None,
    };
    let effects = Effects::of(steps.iter().flat_map(Step::mappings));
    (!effects.is_ordered && !effects.reads_batch).then_some(steps)
}

fn steps_of_all(nodes: &[Node]) -> Option<Vec<Step>> {
    Some(nodes.iter().map(steps_of).collect::<Option<Vec<_>>>()?.concat())
}

fn case_of(case: &Setting) -> Option<Case> {
    Some(Case {
        check: case.field("check").mapping().cloned(),
        steps: steps_of_all(case.field("processors").processors())?,
        fallthrough: case.field("fallthrough").bool()?,
    })
}
