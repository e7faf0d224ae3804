//! The nodes that stand for a `schema` at run time, and questions about the others.

use crate::bloblang::Mapping;
use crate::bloblang::ast::{Expr, ExprKind, Statement, StatementKind, Target};
use crate::bloblang::library::Effect;
use crate::components::mapping::MAPPING;
use crate::components::{self, Component, Field, Kind};
use crate::graph::chain::{Chain, Site, Step};
use crate::graph::{Node, Setting, Value};
use crate::passes::effects::Effects;
use crate::source::Span;
use crate::types::Type;

/// No config can name it.
const GUARD: Component =
    Component::new(Kind::Output, "schema", "conform::output", "Refuses flagged and unfit messages.").fields(
        &[
            Field::new("schema", components::Type::Derived, "What is still to be checked.").optional(),
            Field::new("output", components::Type::Component(Kind::Output), "Where the rest go."),
        ],
    );

const SEQUENCE: Component = Component::new(Kind::Processor, "processors", "processors::sequence", "")
    .settings(components::Type::Processors);

/// Processors that keep nothing between messages, so that a copy does as well as a shared one.
const STATELESS: &[&str] = &[
    "bloblang",
    "branch",
    "catch",
    "for_each",
    "log",
    "mapping",
    "mutation",
    "noop",
    "processors",
    "resource",
    "switch",
    "try",
];

fn setting(span: Span, value: Value) -> Setting {
    Setting { span, written: false, value }
}

/// A node of the compiler's own, at the place of `owner`.
fn beside(owner: &Node, component: &'static Component, value: Value) -> Node {
    Node {
        component,
        span: owner.span,
        label: owner.label.clone(),
        path: owner.path.clone(),
        settings: setting(owner.span, value),
        processors: Vec::new(),
        schema: None,
        features: Vec::new(),
    }
}

/// A processor that flags what leaves `owner` and is not of this type.
pub fn check(owner: &Node, ty: &Type) -> Node {
    let step = Step::Check(Site::of(owner), ty.clone());
    beside(owner, &MAPPING, Value::Chain(Chain::new(owner.span, vec![step])))
}

/// Makes one processor of two.
pub fn follow_with(node: &mut Node, next: Node) {
    let first = std::mem::replace(node, beside(node, &SEQUENCE, Value::Absent));
    node.settings.value = Value::Processors(vec![first, next]);
}

/// Puts a guard before an output and its `processors`. It checks the type unless that is already proven.
pub fn guard(output: &mut Node, unproven: Option<&Type>) {
    let inner = std::mem::replace(output, beside(output, &GUARD, Value::Absent));
    let schema = unproven.map_or(Value::Absent, |ty| Value::Schema(ty.clone()));
    let fields = [("schema", schema), ("output", Value::Component(Box::new(inner)))];
    output.settings.value =
        Value::Object(fields.map(|(name, value)| (name, setting(output.span, value))).into());
}

/// Whether an output, or one inside it, refuses flagged messages.
pub fn refuses_flagged(output: &Setting) -> bool {
    let mut refuses = false;
    output.visit(&mut |setting| {
        refuses |= matches!(&setting.value, Value::Component(node)
            if matches!(node.component.name, "schema" | "reject_errored" | "resource"));
    });
    refuses
}

pub fn is_stateless(processor: &Node) -> bool {
    let is_listed = |node: &Node| STATELESS.contains(&node.component.name);
    let mut stateless = is_listed(processor);
    processor.visit(&mut |setting| {
        stateless &= match &setting.value {
            Value::Processors(nodes) => nodes.iter().all(is_listed),
            Value::Mapping(mapping) => !Effects::of([mapping]).is_ordered,
            Value::Chain(chain) => !Effects::of(chain.mappings()).is_ordered,
            Value::Interpolation(interpolation) => {
                let mut is_ordered = false;
                interpolation.walk(&mut |expr| {
                    is_ordered |= matches!(&expr.kind, ExprKind::Call(call) if call.builtin.effect == Effect::Ordered);
                });
                !is_ordered
            }
            _ => true,
        };
    });
    stateless
}

/// Where a mapping reads a message's flag.
pub fn reads_failure(mapping: &Mapping) -> Option<Span> {
    let mut found = None;
    mapping.walk(&mut |expr| found = found.or(is_call(expr, &["error", "errored"]).then_some(expr.span)));
    found
}

/// True for the check `errored()`, and false for `!errored()`.
pub fn asks_after_failure(check: &Mapping) -> Option<bool> {
    let [Statement { kind: StatementKind::Assign { value, .. }, .. }] = &check.statements[..] else {
        return None;
    };
    match &value.kind {
        ExprKind::Not(inner) => is_call(inner, &["errored"]).then_some(false),
        _ => is_call(value, &["errored"]).then_some(true),
    }
}

/// Whether a processor is `root = deleted()`, which can't even fail.
pub fn always_deletes(processor: &Node) -> bool {
    let Value::Chain(chain) = &processor.settings.value else { return false };
    chain.mappings().iter().any(|mapping| {
        matches!(&mapping.statements[..], [Statement { kind: StatementKind::Assign { target: Target::Root(path), value }, .. }]
            if path.is_empty() && is_call(value, &["deleted"]))
    })
}

fn is_call(expr: &Expr, names: &[&str]) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if names.contains(&call.builtin.name))
}
