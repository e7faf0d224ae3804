//! Emits the path of a record through a service, as plain functions on concrete types.
//!
//! Each piece is the body of a function that returns `Result<()>`. It finds the record in the
//! variables `key` (as stored), `value` and `timestamp`, and sends to `out`. A chain is built from its
//! end, each step being put before the rest.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::scope::ServiceScopes;
use super::spread::Spread;
use super::step;
use crate::emit::types::rust_type;
use crate::emit::{Emitter, operations};
use crate::graph::service::{
    Access, Body, Converter, Dataflow, Operator, Origin, Service, Sink, Source, Step, Topic,
};
use crate::source::Span;
use crate::types::Type;

pub(super) struct Functions<'a> {
    /// A handler for each topic or schedule that is read, after the first source that reads it.
    pub sources: Vec<(&'a Source, Ident)>,
    pub flush: Option<Ident>,
    /// Runs the partition's steps on a record that another copy routed here.
    pub resume: Option<Ident>,
}

/// What happens to a record from some point on.
struct Rest {
    body: TokenStream,
    /// Whether it needs `value`, which an earlier step must then be given a copy of.
    reads_value: bool,
}

impl Rest {
    fn nothing() -> Self {
        Self { body: quote!(Ok(())), reads_value: false }
    }

    fn reading(body: TokenStream) -> Self {
        Self { body, reads_value: true }
    }
}

pub(super) fn emit<'a>(
    emitter: &mut Emitter,
    service: &'a Service,
    dataflow: &Dataflow,
    spread: Spread,
) -> Functions<'a> {
    let mut chains = Chains { emitter, service, dataflow, scopes: ServiceScopes::default() };
    let position = |operator| service.steps.iter().position(|step| step.operator == operator);
    let (steps, flush) = service.steps.split_at(position(Operator::Flush).unwrap_or(service.steps.len()));
    let partition = position(Operator::AssignKey).unwrap_or(steps.len());
    let (before, within) = steps.split_at(partition);
    let sinks_are_in_partition = flush.is_empty() && !within.is_empty();
    let sinks = chains.sinks(if sinks_are_in_partition { Access::Keyed } else { Access::Whole });
    // With a `flush`, the sinks get its results, and a record goes no further than the steps.
    let (flush, mut rest) = match flush.first() {
        Some(step) => (Some(chains.flush(step, sinks)), Rest::nothing()),
        None => (None, sinks),
    };
    let mut resume = None;
    if let [assign_key, keyed @ ..] = within {
        rest = chains.steps(keyed, Access::Keyed, rest);
        (rest, resume) = if spread == Spread::ByKey {
            let (rest, resume) = chains.routable(assign_key, rest);
            (rest, Some(resume))
        } else {
            (chains.step(assign_key, Access::Whole, rest), None)
        };
    }
    if service.window.is_some() {
        let body = rest.body;
        rest.body = quote!(flow::enter_window(); #body);
    }
    let rest = chains.steps(before, Access::Whole, rest);
    let merged = service.sources.first().map_or(Type::Null, merged_type);
    let trunk = chains.function("service", service.name.span(), &merged, rest.body);
    let sources =
        by_topic(&service.sources).into_iter().map(|group| (group[0], chains.sources(&group, &trunk)));
    Functions { sources: sources.collect(), flush, resume }
}

/// A service has one offset in a topic, so the sources that read the same one share a handler.
fn by_topic(sources: &[Source]) -> Vec<Vec<&Source>> {
    let share = |one: &Source, other: &Source| match (&one.origin, &other.origin) {
        (Origin::Topic(one), Origin::Topic(other)) => {
            one.id == other.id
                || one.name.as_constant().is_some_and(|name| other.name.as_constant() == Some(name))
        }
        _ => false,
    };
    let mut groups: Vec<Vec<&Source>> = Vec::new();
    for source in sources {
        match groups.iter_mut().find(|group| share(group[0], source)) {
            Some(group) => group.push(source),
            None => groups.push(vec![source]),
        }
    }
    groups
}

/// The type of the records that a source gives its service.
fn merged_type(source: &Source) -> Type {
    match (source.steps.iter().rfind(|step| step.operator.makes_records()), &source.origin) {
        (Some(step), _) => step.signature.output.ty.clone(),
        (None, Origin::Topic(topic)) => topic.value.ty.clone(),
        (None, Origin::Schedule { .. }) => Type::I64,
    }
}

struct Chains<'a, 'e> {
    emitter: &'a mut Emitter<'e>,
    service: &'a Service,
    dataflow: &'a Dataflow,
    scopes: ServiceScopes,
}

impl Chains<'_, '_> {
    fn function(&mut self, stem: &str, span: Span, input: &Type, body: TokenStream) -> Ident {
        let (name, input) = (self.emitter.name(stem, span), rust_type(input, &quote!(types::)));
        self.emitter.item(quote! {
            #[allow(unused_variables)]
            fn #name(key: Option<&[u8]>, value: #input, timestamp: i64, out: &mut flow::Outputs) -> records::Result<()> {
                #body
            }
        });
        name
    }

    fn sources(&mut self, group: &[&Source], trunk: &Ident) -> Ident {
        let handlers: Vec<_> = group.iter().map(|source| self.source(source, trunk)).collect();
        if let [only] = handlers.as_slice() {
            return only.clone();
        }
        let name = self.emitter.name("sources", group[0].id.span());
        self.emitter.item(quote! {
            fn #name(record: &flow::Record, out: &mut flow::Outputs) -> records::Result<()> {
                #(#handlers(record, out)?;)*
                Ok(())
            }
        });
        name
    }

    fn source(&mut self, source: &Source, trunk: &Ident) -> Ident {
        let decode = match &source.origin {
            Origin::Topic(topic) => decode(topic),
            Origin::Schedule { .. } => quote!(let (key, value) = (None::<&[u8]>, timestamp);),
        };
        let rest = Rest::reading(quote!(#trunk(key, value, timestamp, out)));
        let body = self.steps(&source.steps, Access::Whole, rest).body;
        let name = self.emitter.name("source", source.id.span());
        self.emitter.item(quote! {
            #[allow(unused_variables)]
            fn #name(record: &flow::Record, out: &mut flow::Outputs) -> records::Result<()> {
                let timestamp = record.timestamp;
                #decode
                #body
            }
        });
        name
    }

    fn flush(&mut self, step: &Step, sinks: Rest) -> Ident {
        let (body, name) =
            (self.step(step, Access::Whole, sinks).body, self.emitter.name("flush", step.span));
        self.emitter.item(quote! {
            #[allow(unused_variables)]
            fn #name(out: &mut flow::Outputs) -> records::Result<()> {
                let (key, timestamp) = (None::<&[u8]>, flow::window().1);
                #body
            }
        });
        name
    }

    /// An `assign-key` whose partition may run on another copy, and the function that such a copy resumes with.
    fn routable(&mut self, assign_key: &Step, rest: Rest) -> (Rest, Ident) {
        let keyed = self.function("keyed", assign_key.span, &assign_key.signature.input.ty, rest.body);
        let resume = self.emitter.name("resume", assign_key.span);
        self.emitter.item(quote! {
            fn #resume(key: Option<&[u8]>, packed: &[u8], timestamp: i64, out: &mut flow::Outputs) -> records::Result<()> {
                #keyed(key, records::unpack(packed)?, timestamp, out)
            }
        });
        let call = self.call(assign_key, Access::Whole, true);
        let rest = Rest::reading(quote! {
            let state_key = #call;
            if out.routes() {
                return out.route(state_key, key, |buffer| records::pack(&value, buffer));
            }
            flow::partition(state_key, || #keyed(key, value, timestamp, out))
        });
        (rest, resume)
    }

    /// Hands the record to every sink.
    fn sinks(&mut self, access: Access) -> Rest {
        let sinks = &self.service.sinks;
        let (mut statements, mut topics) = (Vec::new(), 0);
        for (index, sink) in sinks.iter().enumerate() {
            let send = sink.topic.as_ref().map(|topic| send(topic, topics));
            topics += usize::from(send.is_some());
            let value = if index + 1 == sinks.len() { quote!(value) } else { quote!(value.clone()) };
            statements.extend(match sink.steps.first() {
                Some(first) => {
                    let name = self.sink(sink, &first.signature.input.ty, access, send);
                    Some(quote!(#name(key, #value, timestamp, out)))
                }
                None => send,
            });
        }
        Rest { reads_value: !statements.is_empty(), body: quote!(#(#statements?;)* Ok(())) }
    }

    fn sink(&mut self, sink: &Sink, input: &Type, access: Access, send: Option<TokenStream>) -> Ident {
        let body = self.steps(&sink.steps, access, send.map_or_else(Rest::nothing, Rest::reading)).body;
        self.function("sink", sink.span, input, body)
    }

    fn steps(&mut self, steps: &[Step], access: Access, rest: Rest) -> Rest {
        steps.iter().rev().fold(rest, |rest, step| self.step(step, access, rest))
    }

    fn step(&mut self, step: &Step, access: Access, Rest { body: rest, reads_value }: Rest) -> Rest {
        let keeps_value = match step.operator {
            // `in_windows` takes the value, whether or not the rest reads it.
            Operator::AssignTimestamp => true,
            operator => reads_value && !operator.makes_records(),
        };
        let call = self.call(step, access, keeps_value);
        let (made, rekey) = match step.signature.output_key {
            Some(_) => (
                quote!((key, value)),
                quote!(let key = records::raw::write_key(key); let key = key.as_deref();),
            ),
            None => (quote!(value), quote!()),
        };
        Rest::reading(match step.operator {
            Operator::Map | Operator::Flush => quote!(let #made = #call; #rekey #rest),
            Operator::Filter => quote!(if !#call { return Ok(()); } #rest),
            Operator::FilterMap => quote!(let Some(#made) = #call else { return Ok(()) }; #rekey #rest),
            Operator::FlatMap => {
                let each = self.function("each", step.span, &step.signature.output.ty, rest);
                quote!(for #made in #call { #rekey #each(key, value, timestamp, out)?; } Ok(()))
            }
            Operator::AssignKey => quote!(flow::partition(#call, || { #rest })),
            Operator::UpdateState => quote!(#call; #rest),
            Operator::AssignTimestamp => quote!(flow::in_windows(#call, value, |value| { #rest })),
        })
    }

    /// An expression for what a step returns. With `keeps_value`, `value` can still be used after it.
    fn call(&mut self, step: &Step, access: Access, keeps_value: bool) -> TokenStream {
        let call = self.uncounted_call(step, access, keeps_value);
        let Some(tally) = operations::tally(self.emitter, &self.service.site_of(step), step.span) else {
            return call;
        };
        let passed = match step.operator {
            Operator::Filter => quote!(|kept| usize::from(*kept)),
            Operator::FilterMap => quote!(|made| usize::from(made.is_some())),
            Operator::FlatMap => quote!(Vec::len),
            _ => quote!(|_| 1),
        };
        quote!(pipesmith::metrics::tally::leave_with(pipesmith::metrics::tally::enter(&#tally), #call, #passed))
    }

    fn uncounted_call(&mut self, step: &Step, access: Access, keeps_value: bool) -> TokenStream {
        let value = if keeps_value { quote!(value.clone()) } else { quote!(value) };
        match &step.body {
            Body::Inline(_) | Body::Operator => {
                let rust = if let Body::Inline(rust) = &step.body { Some(rust) } else { None };
                let scope = self.scopes.get(self.emitter, self.service, self.dataflow.version, access);
                step::inline(self.emitter, step, rust, &scope, &value)
            }
            Body::Imported { package, function } => {
                step::imported(step, self.dataflow, *package, *function, &value)
            }
            Body::Mapping(mapping) => step::mapping(self.emitter, step, mapping),
        }
    }
}

fn decode(topic: &Topic) -> TokenStream {
    let key = match topic.key.as_ref().map(|key| rust_type(&key.ty, &quote!(types::))) {
        Some(ty) => quote!(let key = records::raw::check_key::<#ty>(record.key)?;),
        None => quote!(let key = None::<&[u8]>;),
    };
    let ty = rust_type(&topic.value.ty, &quote!(types::));
    match topic.converter {
        Converter::Json => quote!(#key let value: #ty = records::from_json(record.value)?;),
        Converter::Raw => quote!(#key let value: #ty = records::Raw::from_raw(record.value)?;),
    }
}

/// An expression that writes the record to the service's topic of this number.
fn send(topic: &Topic, number: usize) -> TokenStream {
    let number = Literal::usize_unsuffixed(number);
    let key = if topic.key.is_some() { quote!(key) } else { quote!(None) };
    let write = match topic.converter {
        Converter::Json => quote!(records::Record::write_json),
        Converter::Raw => quote!(records::Raw::write_raw),
    };
    quote!(out.send(#number, #key, |buffer| { #write(&value, buffer); Ok(()) }))
}

#[cfg(test)]
mod tests {
    use crate::Compilation;

    #[test]
    fn a_window_without_a_partition_keeps_the_value_that_it_is_given() {
        let file = "apiVersion: 0.6.0
meta: {name: a, version: 0.1.0, namespace: b}
topics:
  words: {schema: {value: {type: string, converter: raw}}}
  ticks: {schema: {value: {type: string, converter: raw}}}
services:
  tick:
    sources: [{type: topic, id: words}]
    window:
      tumbling: {duration: 1s}
      assign-timestamp: {run: 'fn at(word: String, time: i64) -> Result<i64> { Ok(time) }'}
      flush: {run: 'fn tick() -> Result<String> { Ok(String::new()) }'}
    sinks: [{type: topic, id: ticks}]";
        let (mut cx, text) = Compilation::for_text("a.yaml", file);
        let graph = crate::check_text(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)));
        let source = crate::compile(graph, &mut cx).source().text;
        assert!(source.contains("call_at(value.clone(), timestamp)"), "{source}");
    }
}
