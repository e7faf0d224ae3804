//! Emits the assembly of a stream: its resources, then its input, processors and output.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::node::{self, Place};
use super::{Emitter, operations, rust};
use crate::components::{Type, root};
use crate::graph::{Node, Stream, Value};
use crate::source::Span;
use crate::types::Types;

/// The body of `main`.
pub(super) fn main(emitter: &mut Emitter, stream: &Stream, types: &Types) -> TokenStream {
    rust_surroundings(emitter, &[stream], types);
    let operations = operations::start(emitter, Some(stream));
    let resources = resources(emitter, &stream.resources);
    let ty = Type::Object("Settings", root::FIELDS);
    let settings = node::setting(emitter, &stream.root, ty, Place { module: "pipeline", path: "" });
    let startup = emitter.take_startup();
    emitter.item(quote! {
        #[allow(unused_variables)]
        fn assemble(
            resources: &mut pipesmith::pipeline::Resources,
        ) -> pipesmith::core::Result<pipesmith::pipeline::Settings> {
            #startup
            #operations
            #resources
            Ok(#settings)
        }
    });
    quote!(pipesmith::pipeline::main(assemble))
}

/// Adds what the `rust` processors of these streams need, if they have any.
pub fn rust_surroundings(emitter: &mut Emitter, streams: &[&Stream], types: &Types) {
    let mut functions = Vec::new();
    for stream in streams {
        stream.visit(&mut |setting| {
            if let Value::Rust(function) = &setting.value {
                functions.push(function.inline.as_ref());
            }
        });
    }
    if !functions.is_empty() {
        let dependencies = &streams.iter().flat_map(|stream| stream.dependencies.clone()).collect();
        let uses_http = streams.iter().any(|stream| stream.uses_http);
        rust::surroundings(
            emitter,
            types,
            rust::Needs { functions, dependencies, uses_http, prelude: quote!() },
        );
    }
}

/// Emits a function that builds only a stream's resources and `pipeline.processors`.
pub fn processors_alone(emitter: &mut Emitter, stream: &Stream, span: Span) -> Ident {
    emitter.feature("pipeline");
    let resources = resources(emitter, &stream.resources);
    let processors =
        node::processors(emitter, stream.root.field("pipeline").field("processors").processors());
    let (name, startup) = (emitter.name("target", span), emitter.take_startup());
    emitter.item(quote! {
        fn #name(
            resources: &mut pipesmith::pipeline::Resources,
        ) -> pipesmith::core::Result<pipesmith::pipeline::Processors> {
            #startup
            #resources
            Ok(#processors)
        }
    });
    name
}

/// Statements that add these to `resources`, in order.
fn resources(emitter: &mut Emitter, nodes: &[Node]) -> TokenStream {
    let added = nodes.iter().map(|node| {
        let add = format_ident!("add_{}", node.component.kind.name());
        let (label, built) = (&node.label, node::component(emitter, node));
        quote! {
            let resource = #built;
            resources.#add(#label, resource);
        }
    });
    added.collect()
}
