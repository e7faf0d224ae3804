//! Follows types through a pipeline, and turns each `schema` into the run-time check that it still needs.

mod endpoints;
mod flow;
mod nodes;
mod processors;

use std::collections::{BTreeMap, HashMap};

use self::flow::Flow;
use super::bloblang::{Checker, Start};
use super::fit::Fit;
use super::ty::{Declared, Ty};
use crate::Compilation;
use crate::bloblang::Mapping;
use crate::bloblang::library::Kinds;
use crate::components::Kind;
use crate::diagnostic::Diagnostic;
use crate::graph::service::Typed;
use crate::graph::{Node, Setting, Stream, Value};
use crate::source::Span;
use crate::types::{Primitive, Type, Types};

/// Resources may use one another many times over. After this many uses, the rest are untyped.
const MAX_RESOURCE_USES: usize = 512;

pub fn check_stream(stream: &mut Stream, types: &Types, cx: &mut Compilation) {
    let written = stream.resources.iter().filter_map(|node| Some((resource_key(node)?, node.clone())));
    let mut typer = Typer {
        cx,
        types,
        declared: Declared::default(),
        written: written.collect(),
        results: HashMap::new(),
        uses_left: MAX_RESOURCE_USES,
        schemas: &mut stream.schemas,
    };
    stream.resources.iter_mut().for_each(|node| typer.resource(node));
    typer.root(&mut stream.root);
}

type ResourceKey = (Kind, String);

fn resource_key(node: &Node) -> Option<ResourceKey> {
    Some((node.component.kind, node.label.clone()?))
}

struct Typer<'a> {
    cx: &'a mut Compilation,
    types: &'a Types,
    declared: Declared,
    /// The resources before any check was added, to be followed again with the type of each use.
    written: HashMap<ResourceKey, Node>,
    /// What leaves each input resource, and each processor resource whatever it is given.
    results: HashMap<ResourceKey, Flow>,
    uses_left: usize,
    schemas: &'a mut BTreeMap<Span, String>,
}

impl Typer<'_> {
    fn root(&mut self, root: &mut Setting) {
        let is_unbuffered = matches!(&root.field("buffer").value, Value::Component(buffer) if buffer.component.name == "none");
        let Value::Component(input) = &mut root.field_mut("input").value else { return };
        let has_processors = !input.processors.is_empty();
        let flow = self.input(input);
        // The input's check can share its scan with the first mappings, if nothing comes between.
        let check =
            if is_unbuffered && !has_processors { std::mem::take(&mut input.processors) } else { Vec::new() };
        self.settings(root.field_mut("buffer"), &flow);
        let processors = root.field_mut("pipeline").field_mut("processors");
        let flow = self.list(processors, flow);
        if let Value::Processors(nodes) = &mut processors.value {
            nodes.splice(..0, check);
        }
        self.settings(root.field_mut("output"), &flow);
    }

    fn resource(&mut self, node: &mut Node) {
        let key = resource_key(node);
        let flow = match node.component.kind {
            Kind::Input => self.input(node),
            Kind::Processor => {
                let (flow, check) = self.processor(node, Flow::unknown());
                check.into_iter().for_each(|check| nodes::follow_with(node, check));
                flow
            }
            _ => return self.component(node, &Flow::unknown()),
        };
        self.results.extend(key.map(|key| (key, flow)));
    }

    /// A copy of the resource that a `resource` component names, if it is worth following with this flow.
    fn copy_of_resource(&mut self, user: &Node, flow: &Flow) -> Option<Node> {
        let key = (user.component.kind, user.settings.text()?.to_owned());
        self.uses_left = self.uses_left.checked_sub(usize::from(flow.typed))?;
        self.written.get(&key).filter(|_| flow.typed).cloned()
    }

    fn result_of_resource(&self, user: &Node) -> Flow {
        let key = user.settings.text().map(|label| (user.component.kind, label.to_owned()));
        key.and_then(|key| self.results.get(&key)).cloned().unwrap_or_else(Flow::unknown)
    }

    /// Checks everything in a component's settings against the messages that it is given.
    fn settings(&mut self, setting: &mut Setting, flow: &Flow) {
        match &mut setting.value {
            Value::Interpolation(interpolation) => {
                let mut checker = Checker::new(&self.cx.sources, flow.typed);
                checker.interpolation(interpolation, &flow.this());
                self.report(checker.into_diagnostics());
            }
            Value::Mapping(mapping) => drop(self.mapping(mapping, flow, flow.typed, Start::Unset)),
            Value::Component(node) => self.component(node, flow),
            Value::Processors(nodes) => drop(self.processors(nodes, flow.clone())),
            Value::List(items) => items.iter_mut().for_each(|item| self.settings(item, flow)),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| self.settings(item, flow)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match *name {
                "check" => drop(self.condition(field, flow)),
                _ => self.settings(field, flow),
            }),
            _ => {}
        }
    }

    fn component(&mut self, node: &mut Node, flow: &Flow) {
        match node.component.kind {
            Kind::Output => self.output(node, flow.clone()),
            Kind::Input => drop(self.input(node)),
            _ => self.settings(&mut node.settings, flow),
        }
    }

    fn mapping(&mut self, mapping: &Mapping, flow: &Flow, typed: bool, start: Start) -> Ty {
        let mut checker = Checker::new(&self.cx.sources, typed);
        let result = checker.mapping(mapping, &flow.this(), start);
        self.report(checker.into_diagnostics());
        result
    }

    /// The messages that pass an optional check, and the others.
    fn condition(&mut self, check: &Setting, flow: &Flow) -> [Flow; 2] {
        let Some(check) = check.mapping() else { return [flow.clone(), flow.none()] };
        if let Some(wants_flagged) = nodes::asks_after_failure(check) {
            let (flagged, unflagged) = (flow.none().handling_failures(), flow.clone());
            return if wants_flagged { [flagged, unflagged] } else { [unflagged, flagged] };
        }
        let mut checker = Checker::new(&self.cx.sources, flow.typed);
        let [passing, failing] = checker.condition(check, &flow.this());
        self.report(checker.into_diagnostics());
        match nodes::reads_failure(check) {
            Some(_) => [flow.handling_failures(), flow.clone()],
            None => [flow.chosen(passing), flow.chosen(failing)],
        }
    }

    fn report(&mut self, diagnostics: Vec<Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.cx.report(diagnostic));
    }

    /// Takes the `schema` off a node, which leaves it to the caller to check.
    fn schema(&mut self, node: &mut Node) -> Option<Typed> {
        let name = node.schema.take()?;
        self.schemas.insert(node.span, name.to_string());
        Some(Typed { ty: self.types.lookup(&name, self.cx), span: name.span() })
    }

    /// The messages that have met a declared type.
    fn of_type(&mut self, declared: &Typed, before: &Flow) -> Flow {
        if before.handles_failures {
            return before.forgotten();
        }
        let ty =
            if is_raw(&declared.ty) { Ty::unknown() } else { self.declared.ty(&declared.ty, declared.span) };
        Flow { ty, declared: vec![declared.clone()], typed: true, ..Flow::unknown() }
    }

    /// Whether every unflagged message is sure to be of the `wanted` type. One that is sure not to be is an error.
    fn proves(&mut self, flow: &Flow, wanted: &Typed, made_at: Span) -> bool {
        if flow.handles_failures {
            return is_raw(&wanted.ty);
        }
        if let Some(given) = flow.declared.iter().find(|given| !given.ty.agrees(&wanted.ty)) {
            let (from, to) = (&given.ty, &wanted.ty);
            let error = Diagnostic::error(wanted.span, format!("this takes `{to}`, but gets `{from}`"));
            let help =
                format!("convert it first, with a `mapping` that has `schema: {to}`, or take `{from}` here");
            self.cx.report(error.also(given.span, format!("the messages are `{from}` from here")).help(help));
            return true;
        }
        // Text has no known document, so a flow that has one is not text.
        let is_text = is_raw(&wanted.ty) && (!flow.typed || flow.ty.may_be(Kinds::TEXT));
        if is_text || !flow.declared.is_empty() {
            return true;
        }
        let mut fit = Fit::new(&self.cx.sources, false);
        let is_proven = fit.proves(&flow.ty, wanted, made_at);
        let errors = fit.errors;
        self.report(errors);
        is_proven || is_raw(&wanted.ty)
    }
}

/// Whether a message of this type is its bare content, rather than JSON. Every message fits such a type.
fn is_raw(ty: &Type) -> bool {
    matches!(ty.resolved(), Type::Unknown | Type::Primitive(Primitive::String | Primitive::Bytes))
}
