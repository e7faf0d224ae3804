//! Emits a dataflow: its types, a function for each source, and the description that the runtime runs.

mod chain;
mod package;
mod scope;
mod spread;
mod step;

use std::time::Duration;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use self::spread::Spread;
use super::{Emitter, list, operations, optional, rust, types};
use crate::Kafka;
use crate::graph::service::{Body, Dataflow, Origin, Service, Source, Start, State, Tuning, Window};
use crate::types::{Shape, Types};

/// The body of `main`.
pub fn main(emitter: &mut Emitter, dataflow: &Dataflow, declared: &Types) -> TokenStream {
    let runtime = emitter.runtime("dataflow");
    emitter.item(quote!(use #runtime as flow; use pipesmith::records;));
    link(emitter, dataflow, declared);
    package::emit_all(emitter, dataflow);
    let services = list(dataflow.services.iter().map(|each| service(emitter, each, dataflow)));
    let topics = list(dataflow.topics.iter().map(|topic| emitter.string(&topic.name)));
    let operations = operations::start(emitter, None);
    let count_steps = emitter.shown.metrics.then(|| {
        let tallies = operations::take_tallies(emitter);
        quote!(flow::count_steps(#tallies);)
    });
    let (name, startup) = (&dataflow.name, emitter.take_startup());
    emitter.item(quote! {
        fn assemble() -> records::Result<flow::Dataflow> {
            #startup
            #operations
            #count_steps
            Ok(flow::Dataflow {
                name: String::from(#name),
                topics: #topics,
                services: #services,
            })
        }
    });
    let (kafka, fluvio) = (emitter.cx.options.kafka, emitter.cx.options.fluvio);
    if kafka == Some(Kafka::Secure) {
        emitter.feature("kafka-openssl");
    }
    let clusters = [kafka.map(|_| "cluster::KAFKA"), fluvio.then_some("fluvio::FLUVIO")];
    let clusters: Vec<_> = clusters.into_iter().flatten().map(|path| emitter.runtime(path)).collect();
    if clusters.is_empty() {
        quote!(flow::main(assemble))
    } else {
        quote!(flow::main_with(assemble, &[#(#clusters),*]))
    }
}

/// Adds what the users' Rust can reach: the types, and the crates that it asks for.
fn link(emitter: &mut Emitter, dataflow: &Dataflow, declared: &Types) {
    let functions = dataflow.steps().filter_map(|step| match &step.body {
        Body::Inline(rust) => Some(Some(rust)),
        Body::Operator | Body::Imported { .. } => Some(None),
        Body::Mapping(_) => None,
    });
    let needs = rust::Needs {
        functions: functions.collect(),
        dependencies: &dataflow.dependencies,
        uses_http: dataflow.uses_http,
        prelude: quote!(
            pub use pipesmith::dataflow::prelude::*;
        ),
    };
    rust::surroundings(emitter, declared, needs);
}

fn service(emitter: &mut Emitter, service: &Service, dataflow: &Dataflow) -> TokenStream {
    // Only a cluster can spread the work, so no other executable carries the code for it.
    let spread = emitter.cx.options.kafka.map_or(Spread::Never, |_| spread::of(service, dataflow));
    let functions = chain::emit(emitter, service, dataflow, spread);
    let (spread, tuning) = (spread::emit(spread, functions.resume.as_ref()), tuning(service));
    let sources: Vec<_> =
        functions.sources.iter().map(|(each, handler)| source(emitter, each, handler)).collect();
    let topics = service.sinks.iter().filter_map(|sink| sink.topic.as_ref());
    let sinks: Vec<_> = topics.map(|topic| emitter.string(&topic.name)).collect();
    let dead_letter = optional(service.dead_letter.as_ref().map(|name| emitter.string(name)));
    let states = service.states.iter().filter(|each| each.from.is_none()).map(state);
    let borrowed = service.states.iter().filter_map(|State { declaration, from }| {
        let (service, state) = (from.as_ref()?, &declaration.name);
        Some(quote!(flow::Borrowed { service: #service, state: #state }))
    });
    let window = optional(service.window.map(|timing| window(timing, functions.flush)));
    let name = service.name.as_str();
    quote! {
        flow::Service {
            name: #name,
            sources: Vec::from([#(#sources),*]),
            sinks: Vec::from([#(#sinks),*]),
            dead_letter: #dead_letter,
            states: Vec::from([#(#states),*]),
            borrowed: Vec::from([#(#borrowed),*]),
            window: #window,
            spread: #spread,
            tuning: #tuning,
        }
    }
}

fn source(emitter: &mut Emitter, source: &Source, handler: &Ident) -> TokenStream {
    match &source.origin {
        Origin::Topic(topic) => {
            let (position, value) = match topic.start {
                Start::Beginning(value) => (quote!(Beginning), value),
                Start::End(value) => (quote!(End), value),
                Start::Offset(value) => (quote!(Offset), value),
            };
            let (name, value) = (emitter.string(&topic.name), Literal::u64_unsuffixed(value));
            quote!(flow::Source::topic(#name, flow::Start::#position(#value), #handler))
        }
        Origin::Schedule { cron } => {
            let (name, cron) = (source.id.as_str(), emitter.string(cron));
            quote!(flow::Source::schedule(#name, &#cron, #handler)?)
        }
    }
}

fn state(State { declaration, .. }: &State) -> TokenStream {
    let name = &declaration.name;
    let Some(row) = declaration.row() else { return quote!(flow::State::counter(#name)) };
    let ttl = if let Some(Shape::Row { ttl, .. }) = row.shape() { *ttl } else { None };
    let (row, ttl) = (types::rust_type(row, &quote!(types::)), optional(ttl.map(duration)));
    quote!(flow::State::row::<#row>(#name, #ttl))
}

fn window(timing: Window, flush: Option<Ident>) -> TokenStream {
    let [length, slide, offset, grace] =
        [timing.duration, timing.slide, timing.offset, timing.grace].map(duration);
    let (idleness, flush) =
        (optional(timing.idleness.map(duration)), optional(flush.map(|name| quote!(#name))));
    quote! {
        flow::Window { duration: #length, slide: #slide, offset: #offset, grace: #grace, idleness: #idleness, flush: #flush }
    }
}

/// A service has one consumer and one producer, so of its topics the first with a setting decides.
fn tuning(service: &Service) -> TokenStream {
    let mut read = service.sources.iter().filter_map(|source| match &source.origin {
        Origin::Topic(topic) => topic.tuning.max_bytes,
        Origin::Schedule { .. } => None,
    });
    let written = || service.sinks.iter().filter_map(|sink| Some(sink.topic.as_ref()?.tuning));
    let first = |setting: fn(Tuning) -> Option<u64>| written().find_map(setting);
    let [max_bytes, batch_size, linger_ms, timeout_ms] =
        [read.next(), first(|it| it.batch_size), first(|it| it.linger_ms), first(|it| it.timeout_ms)]
            .map(|number| optional(number.map(Literal::u64_unsuffixed).map(|number| quote!(#number))));
    let compression = optional(written().find_map(|tuning| tuning.compression).map(|codec| quote!(#codec)));
    quote! {
        flow::Tuning {
            max_bytes: #max_bytes, batch_size: #batch_size, linger_ms: #linger_ms, timeout_ms: #timeout_ms, compression: #compression,
        }
    }
}

fn duration(duration: Duration) -> TokenStream {
    let millis = Literal::u128_unsuffixed(duration.as_millis());
    quote!(::std::time::Duration::from_millis(#millis))
}
