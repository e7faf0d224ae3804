//! What each processor does to the type of a message.

use super::flow::{Flow, document};
use super::{Typer, is_raw, nodes};
use crate::bloblang::library::Kinds;
use crate::components::Kind;
use crate::components::sql::keeps_no_rows;
use crate::diagnostic::Diagnostic;
use crate::graph::chain::{Chain, Step};
use crate::graph::service::Typed;
use crate::graph::{Node, RustFunction, Setting, Value};
use crate::typing::bloblang::Start;
use crate::typing::ty::Ty;

/// Processors that leave the content of every message as it is. Any that is not named makes its type unknown.
const KEEPS_CONTENT: &[&str] = &[
    "benchmark",
    "bounds_check",
    "crash",
    "dedupe",
    "group_by_value",
    "json_schema",
    "log",
    "metric",
    "noop",
    "rate_limit",
    "select_parts",
    "sleep",
    "split",
    "sql_insert",
    "sync_response",
];

impl Typer<'_> {
    pub(super) fn list(&mut self, setting: &mut Setting, flow: Flow) -> Flow {
        if let Value::Processors(nodes) = &mut setting.value { self.processors(nodes, flow) } else { flow }
    }

    pub(super) fn processors(&mut self, nodes: &mut Vec<Node>, flow: Flow) -> Flow {
        std::mem::take(nodes).into_iter().fold(flow, |flow, mut node| {
            let (flow, check) = self.processor(&mut node, flow);
            nodes.push(node);
            nodes.extend(check);
            flow
        })
    }

    /// What leaves a processor, and the check that must follow it.
    pub(super) fn processor(&mut self, node: &mut Node, flow: Flow) -> (Flow, Option<Node>) {
        let schema = self.schema(node);
        let (made, made_at) = match &mut node.settings.value {
            Value::Chain(chain) => (self.chain(chain, &flow, schema.is_some()), node.settings.span),
            Value::Rust(function) => (self.rust(function, &flow), node.span),
            _ => (self.described(node, flow), node.span),
        };
        let Some(schema) = schema else { return (made, None) };
        let check = (!self.proves(&made, &schema, made_at)).then(|| nodes::check(node, &schema.ty));
        (self.of_type(&schema, &made), check)
    }

    /// A `mapping` or a `mutation`, which is not yet fused with others.
    fn chain(&mut self, chain: &mut Chain, flow: &Flow, has_schema: bool) -> Flow {
        let (mapping, start) = match &chain.steps[..] {
            [Step::Mapping(_, mapping)] => (mapping, Start::Unset),
            [Step::Mutation(_, mapping)] => (mapping, Start::Payload),
            _ => return flow.forgotten(),
        };
        let typed = (flow.typed || has_schema) && !flow.handles_failures;
        let errors = self.cx.error_count();
        let made = document(self.mapping(mapping, flow, typed, start));
        if typed {
            if let Some(at) = nodes::reads_failure(mapping) {
                let warning = Diagnostic::warning(at, "a mapping that a schema types skips flagged messages");
                self.cx.report(warning.help("deal with them under `catch`"));
            }
            chain.steps = vec![Step::Try(None, std::mem::take(&mut chain.steps))];
        }
        match has_schema {
            _ if self.cx.error_count() > errors => flow.forgotten(),
            // A mapping may convert one declared type to another, however little it does.
            true if !flow.handles_failures => Flow { ty: made, typed: true, ..Flow::unknown() },
            _ => flow.changed(made),
        }
    }

    fn rust(&mut self, function: &mut RustFunction, flow: &Flow) -> Flow {
        let is_typed = !is_raw(&function.input.ty);
        if is_typed {
            self.proves(flow, &function.input, function.input.span);
        }
        function.skips_flagged = (is_typed || flow.typed) && !flow.handles_failures;
        if is_raw(&function.output.ty) { flow.forgotten() } else { self.of_type(&function.output, flow) }
    }

    fn described(&mut self, node: &mut Node, flow: Flow) -> Flow {
        let settings = &mut node.settings;
        match node.component.name {
            "try" | "for_each" | "processors" => self.list(settings, flow),
            "parallel" | "retry" => self.list(settings.field_mut("processors"), flow),
            "catch" => {
                self.list(settings, flow.none().handling_failures());
                // Its children may fail too, and the flag is cleared all the same.
                if settings.processors().iter().any(nodes::always_deletes) {
                    return flow;
                }
                Flow { ty: Ty::unknown(), ..flow.forgotten() }
            }
            "switch" | "group_by" => self.cases(settings, flow),
            "branch" => self.branch(settings, &flow),
            "while" => self.repeat(settings, flow),
            "resource" => self.use_of_resource(node, &flow),
            "workflow" => {
                self.refuse_branch_schemas(settings.field("branch_resources"));
                // A branch sees what earlier ones have added.
                if let Value::Map(branches) = &mut settings.field_mut("branches").value {
                    branches.iter_mut().for_each(|(_, branch)| drop(self.branch(branch, &flow.forgotten())));
                }
                flow.forgotten()
            }
            "cached" => {
                self.settings(settings.field_mut("key"), &flow);
                self.settings(settings.field_mut("ttl"), &flow);
                let made = self.list(settings.field_mut("processors"), flow);
                self.condition(settings.field("skip_on"), &made);
                // What the cache holds may be of any age.
                made.forgotten()
            }
            _ => {
                self.settings(settings, &flow);
                result_of(node, flow)
            }
        }
    }

    fn cases(&mut self, cases: &mut Setting, flow: Flow) -> Flow {
        let Value::List(cases) = &mut cases.value else { return flow.forgotten() };
        let (mut done, mut carried, mut rest) = (flow.none(), flow.none(), flow.clone());
        for case in cases {
            let [taken, others] = self.condition(case.field("check"), &rest);
            let handles_failures = taken.handles_failures;
            let entering = if carried.ty.is_never() { taken } else { taken.join(carried) };
            let entering = if handles_failures { entering.handling_failures() } else { entering };
            let made = self.list(case.field_mut("processors"), entering);
            let falls = matches!(&case.value, Value::Object(fields)
                if fields.iter().any(|(name, field)| *name == "fallthrough" && field.bool() != Some(false)));
            let may_stop = !falls || case.field("fallthrough").bool().is_none();
            carried = if falls { made.clone() } else { flow.none() };
            (done, rest) = (if may_stop { done.join(made) } else { done }, others);
        }
        // A message that no case takes is what it was, whatever the checks were unable to tell apart.
        let untouched = if flow.mixed && !rest.ty.is_never() { flow.clone() } else { rest };
        Flow { handles_failures: flow.handles_failures, ..done.join(untouched) }
    }

    /// A branch runs on flagged messages too, and they stay flagged.
    fn branch(&mut self, settings: &mut Setting, flow: &Flow) -> Flow {
        let (request, may_skip) = match settings.field("request_map").mapping() {
            Some(map) => {
                let made = self.mapping(map, flow, flow.typed, Start::Other(Ty::record([])));
                (flow.changed(document(made.clone())), made.may_be(Kinds::DELETED))
            }
            None => (flow.clone(), false),
        };
        let result = self.list(settings.field_mut("processors"), request);
        let Some(map) = settings.field("result_map").mapping() else { return flow.clone() };
        let errors = self.cx.error_count();
        let made = self.mapping(map, &result, flow.typed || result.typed, Start::Other(flow.this()));
        if self.cx.error_count() > errors {
            return flow.forgotten();
        }
        let skipped = may_skip || made.may_be(Kinds::DELETED);
        let mapped = flow.changed(document(made));
        if skipped { mapped.join(flow.clone()) } else { mapped }
    }

    /// A workflow runs its branches side by side, so no message leaves one of them alone.
    fn refuse_branch_schemas(&mut self, labels: &Setting) {
        for label in labels.items() {
            let branch =
                label.text().and_then(|label| self.written.get(&(Kind::Processor, label.to_owned())));
            if let Some(schema) = branch.and_then(|branch| branch.schema.as_ref()) {
                let error = Diagnostic::error(schema.span(), "a branch of a workflow can't have a `schema`")
                    .also(label.span, "a workflow uses it here");
                self.cx
                    .report(error.help("put it beside `workflow`, or beside one of the branch's processors"));
            }
        }
    }

    /// A later round sees what an earlier one made, so the children are typed only if they keep the declared type.
    fn repeat(&mut self, settings: &mut Setting, flow: Flow) -> Flow {
        let mut trial = settings.field("processors").clone();
        self.uses_left = self.uses_left.saturating_sub(1);
        let is_stable = flow.typed && self.uses_left > 0 && {
            self.condition(settings.field("check"), &flow);
            let made = self.list(&mut trial, flow.clone());
            made.typed && flow.ty.clone().undeclared().covers(&made.ty)
        };
        if is_stable {
            *settings.field_mut("processors") = trial;
            return flow.changed(flow.ty.clone());
        }
        self.settings(settings, &flow.forgotten());
        flow.forgotten()
    }

    /// Each use has a type of its own, so it gets its own copy of the resource, unless that has state to share.
    fn use_of_resource(&mut self, node: &mut Node, flow: &Flow) -> Flow {
        let Some(mut copy) = self.copy_of_resource(node, flow) else {
            return if flow.handles_failures { flow.forgotten() } else { self.result_of_resource(node) };
        };
        let is_stateless = nodes::is_stateless(&copy);
        let (made, check) = self.processor(&mut copy, flow.clone());
        if is_stateless {
            check.into_iter().for_each(|check| nodes::follow_with(&mut copy, check));
            *node = Node { label: node.label.take().or(copy.label.take()), ..copy };
        }
        made
    }

    pub(super) fn batched(&mut self, policy: &mut Setting, flow: Flow) -> Flow {
        self.condition(policy.field("check"), &flow);
        self.list(policy.field_mut("processors"), flow)
    }
}

/// What leaves a processor that has no children.
fn result_of(node: &Node, flow: Flow) -> Flow {
    let choice = |field| node.settings.field(field).text();
    match node.component.name {
        name if KEEPS_CONTENT.contains(&name) => flow,
        "sql_raw" if keeps_no_rows(node) => flow,
        "cache" if matches!(choice("operator"), Some("set" | "add" | "delete")) => flow,
        // A flagged message of any type may be among those that are joined.
        "archive" if choice("format") == Some("json_array") => {
            flow.changed(Ty::array(flow.ty.clone().join(&Ty::unknown())))
        }
        "unarchive" if choice("format") == Some("json_array") && flow.ty.is_within(Kinds::ARRAY) => {
            let item = flow.ty.item();
            let declared: Vec<Typed> =
                item.declared.iter().filter(|_| !item.may_be(Kinds::NULL)).cloned().collect();
            let parts = flow.changed(item);
            if flow.declared.is_empty() || !parts.typed { parts } else { Flow { declared, ..parts } }
        }
        _ => flow.forgotten(),
    }
}
