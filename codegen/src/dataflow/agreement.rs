//! Checks that each step and sink of a service gets the type that it takes.
//!
//! Types first flow backwards, to the mappings that don't name their output, and then forwards.

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Body, Operator, Origin, Service, Sink, Source, Step, Typed};
use crate::source::Span;
use crate::types::Type;

/// The records at one point of a service.
#[derive(Clone)]
struct Flow {
    value: Given,
    key: Option<Given>,
}

#[derive(Clone)]
struct Given {
    typed: Typed,
    /// What makes them, such as "the topic `orders`".
    by: String,
}

pub(super) fn check(service: &mut Service, cx: &mut Compilation) {
    let mut checker = Checker { cx, blamed: Vec::new() };
    let sinks_take: Vec<_> = service.sinks.iter_mut().map(|sink| checker.infer_sink(sink)).collect();
    let wanted = checker.infer(&mut service.steps, sinks_take.into_iter().flatten().next());
    let mut flows = Vec::new();
    for source in &mut service.sources {
        checker.infer(&mut source.steps, wanted.clone());
        let flow = source_flow(source);
        flows.push(checker.follow(&mut source.steps, flow));
    }
    let Some(merged) = checker.merge(&service.sources, &flows, wanted.as_ref()) else { return };
    let flow = checker.follow(&mut service.steps, merged);
    for sink in &mut service.sinks {
        let flow = checker.follow(&mut sink.steps, flow.clone());
        checker.deliver(&flow, sink);
    }
}

fn source_flow(source: &Source) -> Flow {
    match &source.origin {
        Origin::Topic(topic) => {
            let given =
                |typed: &Typed| Given { typed: typed.clone(), by: format!("the topic `{}`", topic.id) };
            Flow { value: given(&topic.value), key: topic.key.as_ref().map(given) }
        }
        Origin::Schedule { .. } => {
            let typed = Typed { ty: Type::I64, span: source.id.span() };
            Flow { value: Given { typed, by: format!("the schedule `{}`", source.id) }, key: None }
        }
    }
}

struct Checker<'a> {
    cx: &'a mut Compilation,
    /// Each place whose type was found not to be another, so that it is blamed for that once.
    blamed: Vec<(Span, Type)>,
}

impl Checker<'_> {
    fn infer_sink(&mut self, sink: &mut Sink) -> Option<Type> {
        self.infer(&mut sink.steps, sink.topic.as_ref().map(|topic| topic.value.ty.clone()))
    }

    /// Given the type that is `wanted` after the steps, gives the one that is wanted before them.
    fn infer(&mut self, steps: &mut [Step], mut wanted: Option<Type>) -> Option<Type> {
        for step in steps.iter_mut().rev() {
            let is_mapping = matches!(step.body, Body::Mapping(_));
            if !is_mapping {
                wanted = (step.operator != Operator::Flush).then(|| step.signature.input.ty.clone());
            } else if step.operator.makes_records() {
                let output = &mut step.signature.output;
                match wanted.take() {
                    // A mapping's `output` has a place of its own.
                    _ if output.span != step.span => {}
                    Some(wanted) => output.ty = wanted,
                    None => self.cx.report(
                        Diagnostic::error(step.span, "nothing after this mapping says what type it makes")
                            .help("name the type beside it, as in `output: my-type`"),
                    ),
                }
            }
        }
        wanted
    }

    fn follow(&mut self, steps: &mut [Step], mut flow: Flow) -> Flow {
        for step in steps {
            let by = if let Body::Mapping(_) = step.body {
                step.signature.input = flow.value.typed.clone();
                format!("the {}", step.name)
            } else {
                self.enter(&flow, step);
                format!("`{}`", step.name)
            };
            if !step.operator.makes_records() {
                continue;
            }
            let output = &step.signature.output;
            let key = step.signature.output_key.clone().map(|ty| Typed { ty, span: output.span });
            let kept = flow.key.filter(|_| step.operator != Operator::Flush);
            let key = key.map(|typed| Given { typed, by: by.clone() }).or(kept);
            flow = Flow { value: Given { typed: output.clone(), by }, key };
        }
        flow
    }

    fn enter(&mut self, flow: &Flow, step: &Step) {
        let (name, Typed { ty: taken, span }) = (&step.name, &step.signature.input);
        let given = &flow.value.typed.ty;
        if step.operator != Operator::Flush && self.disagrees(&flow.value, taken) {
            let message = format!("`{name}` takes `{taken}`, but gets `{given}`");
            let help = match step.body {
                Body::Inline(_) | Body::Operator => {
                    format!("take `{}` here, or convert it first with a `map`", given.rust_spelling())
                }
                _ => format!("convert it first, with a `map` from `{given}` to `{taken}`"),
            };
            self.cx.report(mismatch(*span, message, &flow.value).help(help));
        }
        let Some(Typed { ty: taken, span }) = &step.signature.key else { return };
        let error = match &flow.key {
            None => Diagnostic::error(*span, format!("`{name}` takes a key, but its records have none"))
                .help("remove this parameter, or declare a `key` in the `schema` of the source's topic"),
            Some(key) if self.disagrees(key, taken) => {
                let message =
                    format!("`{name}` takes a key of `{taken}`, but gets one of `{}`", key.typed.ty);
                mismatch(*span, message, key).help(format!("take `Option<{}>`", key.typed.ty.rust_spelling()))
            }
            Some(_) => return,
        };
        self.cx.report(error);
    }

    /// The one flow of all the sources. Where they differ, those that give what is `wanted` are right.
    fn merge(&mut self, sources: &[Source], flows: &[Flow], wanted: Option<&Type>) -> Option<Flow> {
        let known = || flows.iter().map(|flow| &flow.value).filter(|value| !value.typed.ty.is_unknown());
        let right = known().find(|value| wanted.is_some_and(|wanted| value.typed.ty.agrees(wanted)));
        let value = right.or(known().next()).unwrap_or(&flows.first()?.value);
        let key =
            flows.iter().filter_map(|flow| flow.key.as_ref()).min_by_key(|key| key.typed.ty.is_unknown());
        for (source, flow) in sources.iter().zip(flows) {
            let (id, given, common) = (&source.id, &flow.value.typed.ty, &value.typed.ty);
            if self.disagrees(&flow.value, common) {
                let message =
                    format!("the source `{id}` gives `{given}`, but the service works on `{common}`");
                let error = mismatch(id.span(), message, &flow.value).also(value.typed.span, value.label());
                self.cx.report(error.help(convert("source", given, common)));
            } else if let (Some(own), Some(common)) = (&flow.key, key)
                && self.disagrees(own, &common.typed.ty)
            {
                let (given, wanted) = (&own.typed.ty, &common.typed.ty);
                let message =
                    format!("the source `{id}` has keys of `{given}`, but another has keys of `{wanted}`");
                let error = mismatch(id.span(), message, own).also(common.typed.span, common.label());
                self.cx.report(error.help(rekey("source", wanted)));
            }
        }
        Some(Flow { value: value.clone(), key: key.cloned() })
    }

    fn deliver(&mut self, flow: &Flow, sink: &Sink) {
        let Some(topic) = &sink.topic else { return };
        let (id, given, taken) = (&topic.id, &flow.value.typed.ty, &topic.value.ty);
        if self.disagrees(&flow.value, taken) {
            let message = format!("the sink `{id}` takes `{taken}`, but gets `{given}`");
            let error = mismatch(sink.span, message, &flow.value)
                .also(topic.value.span, format!("`{id}` holds `{taken}`"));
            self.cx.report(error.help(convert("sink", given, taken)));
        }
        if let (Some(key), Some(Typed { ty: taken, span })) = (&flow.key, &topic.key)
            && self.disagrees(key, taken)
        {
            let message =
                format!("the sink `{id}` takes keys of `{taken}`, but gets keys of `{}`", key.typed.ty);
            let error =
                mismatch(sink.span, message, key).also(*span, format!("`{id}` has keys of `{taken}`"));
            self.cx.report(error.help(rekey("sink", taken)));
        }
    }

    /// Whether there is a new mismatch to report.
    fn disagrees(&mut self, given: &Given, taken: &Type) -> bool {
        let blame = (given.typed.span, taken.clone());
        let is_new = !given.typed.ty.agrees(taken) && !self.blamed.contains(&blame);
        if is_new {
            self.blamed.push(blame);
        }
        is_new
    }
}

impl Given {
    fn label(&self) -> String {
        format!("{} gives `{}`", self.by, self.typed.ty)
    }
}

fn mismatch(at: Span, message: String, given: &Given) -> Diagnostic {
    Diagnostic::error(at, message).also(given.typed.span, given.label())
}

/// The step that would turn one type into the other, ready to paste.
fn convert(place: &str, given: &Type, taken: &Type) -> String {
    if matches!(given, Type::List(item) if item.agrees(taken)) {
        return "to send each item as a record, make the step that gives the list a `flat-map`".into();
    }
    let (from, to) = (given.rust_spelling(), taken.rust_spelling());
    let (operator, result) = match given.resolved() {
        Type::List(item) if item.agrees(taken) => ("flat-map", format!("Vec<{to}>")),
        Type::Option(inner) if inner.agrees(taken) => ("filter-map", format!("Option<{to}>")),
        _ => ("map", to),
    };
    format!(
        "convert it with a `{operator}` on this {place}:\n  transforms:\n    - operator: {operator}\n      run: |\n        \
         fn convert(value: {from}) -> Result<{result}> {{ ... }}"
    )
}

fn rekey(place: &str, key: &Type) -> String {
    format!("give this {place} a `map` that returns `(Option<{}>, T)`", key.rust_spelling())
}
