//! Inputs and outputs. A `schema` describes what leaves an input, after its `processors`, and what enters
//! an output, before them.

use super::flow::{Flow, document};
use super::{Typer, nodes};
use crate::graph::{Node, Setting, Value};
use crate::typing::bloblang::Start;

impl Typer<'_> {
    pub(super) fn input(&mut self, node: &mut Node) -> Flow {
        let schema = self.schema(node);
        let read = self.read_by(node, schema.is_some() && node.processors.is_empty());
        let flow = self.processors(&mut node.processors, read);
        let Some(schema) = schema else { return flow };
        if !self.proves(&flow, &schema, node.span) {
            node.processors.push(nodes::check(node, &schema.ty));
        }
        self.of_type(&schema, &flow)
    }

    fn read_by(&mut self, node: &mut Node, has_schema: bool) -> Flow {
        let settings = &mut node.settings;
        match node.component.name {
            "resource" => self.result_of_resource(node),
            "generate" if let Some(mapping) = settings.field("mapping").mapping() => Flow::unknown()
                .changed(document(self.mapping(mapping, &Flow::unknown(), has_schema, Start::Unset))),
            "broker" => {
                let flow = self.inputs(settings.field_mut("inputs"));
                self.batched(settings.field_mut("batching"), flow)
            }
            "batched" => {
                let flow = self.inputs(settings.field_mut("child"));
                self.batched(settings.field_mut("policy"), flow)
            }
            "read_until" => {
                let flow = self.inputs(settings.field_mut("input"));
                self.condition(settings.field("check"), &flow);
                flow
            }
            "sequence" => {
                let flow = self.inputs(settings.field_mut("inputs"));
                if settings.field("sharded_join").written { flow.forgotten() } else { flow }
            }
            _ => {
                self.settings(settings, &Flow::unknown());
                Flow::unknown()
            }
        }
    }

    /// One input or a list of them.
    fn inputs(&mut self, setting: &mut Setting) -> Flow {
        match &mut setting.value {
            Value::Component(node) => self.input(node),
            Value::List(items) => items
                .iter_mut()
                .map(|item| self.inputs(item))
                .reduce(Flow::join)
                .unwrap_or_else(Flow::unknown),
            _ => Flow::unknown(),
        }
    }

    pub(super) fn output(&mut self, node: &mut Node, flow: Flow) {
        let Some(schema) = self.schema(node) else {
            let flow = self.processors(&mut node.processors, flow);
            return self.written_by(node, flow);
        };
        let is_proven = self.proves(&flow, &schema, schema.span);
        let admitted = self.of_type(&schema, &Flow::unknown());
        // Its `schema` has been taken, so this follows the rest of it.
        self.output(node, admitted);
        if !node.processors.is_empty() {
            // What the output's own processors flag is not written either.
            let processors = std::mem::take(&mut node.processors);
            nodes::guard(node, None);
            node.processors = processors;
        }
        nodes::guard(node, (!is_proven).then_some(&schema.ty));
    }

    fn written_by(&mut self, node: &mut Node, mut flow: Flow) {
        match (node.component.name, &mut node.settings.value) {
            ("resource", _) => {
                if let Some(mut copy) = self.copy_of_resource(node, &flow) {
                    self.output(&mut copy, flow);
                }
            }
            ("fallback", Value::List(tiers)) => {
                for tier in tiers {
                    self.settings(tier, &flow);
                    if nodes::refuses_flagged(tier) {
                        flow = flow.handling_failures();
                    }
                }
            }
            ("switch", _) => {
                let Value::List(cases) = &mut node.settings.field_mut("cases").value else { return };
                for case in cases {
                    let [taken, others] = self.condition(case.field("check"), &flow);
                    self.settings(case.field_mut("output"), &taken);
                    if case.field("continue").bool() == Some(false) && !others.ty.is_never()
                        || others.handles_failures
                    {
                        flow = others;
                    }
                }
            }
            (_, Value::Object(fields)) => {
                // Everything else in an output sees its batches.
                if let Some((_, policy)) = fields.iter_mut().find(|(name, _)| *name == "batching") {
                    flow = self.batched(policy, flow);
                }
                let others = fields.iter_mut().filter(|(name, _)| *name != "batching");
                others.for_each(|(_, field)| self.settings(field, &flow));
            }
            _ => self.settings(&mut node.settings, &flow),
        }
    }
}
