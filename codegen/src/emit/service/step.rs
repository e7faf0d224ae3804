//! Emits one step's code, and gives the expression that calls it on a chain's variables.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::package;
use crate::bloblang::Mapping;
use crate::emit::types::rust_type;
use crate::emit::{self, Emitter};
use crate::graph::service::{Dataflow, Operator, Step};
use crate::source::Text;
use crate::types::Type;

/// The function goes in a module of its own, so its name can hide nothing from another step. It may be
/// private, so it is called through a wrapper there.
pub(super) fn inline(
    emitter: &mut Emitter,
    step: &Step,
    rust: Option<&Text>,
    scope: &Ident,
    value: &TokenStream,
) -> TokenStream {
    let (name, prefix) = (&step.name, quote!(super::types::));
    let (module, wrapper) = (emitter.name("step", step.span), format_ident!("call_{}", name));
    let (items, function) = emit::rust::function(emitter, name, rust, scope);
    let returned = rust_type(&returned(step), &prefix);
    let parameters = parameters(step, value);
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
    let types = parameters.iter().map(|parameter| rust_type(&parameter.ty, &prefix));
    emitter.item(quote! {
        #[allow(unused_imports)]
        mod #module {
            #items
            pub(super) fn #wrapper(#(#names: #types),*) -> pipesmith::core::Result<#returned> {
                pipesmith::dataflow::step(#name, || #function(#(#names),*))
            }
        }
    });
    let arguments = parameters.iter().map(|parameter| &parameter.argument);
    quote!(#module::#wrapper(#(#arguments),*)?)
}

pub(super) fn imported(
    step: &Step,
    dataflow: &Dataflow,
    package: usize,
    function: usize,
    value: &TokenStream,
) -> TokenStream {
    let (name, path) = (&step.name, package::function_path(dataflow, package, function));
    let parameters = parameters(step, value);
    let names: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
    let arguments = parameters.iter().map(|parameter| &parameter.argument);
    quote!(({
        #(let #names = #arguments;)*
        flow::step(#name, || #path(#(#names),*))?
    }))
}

/// A mapping may read variables, so it is set up when the executable starts.
pub(super) fn mapping(emitter: &mut Emitter, step: &Step, mapping: &Mapping) -> TokenStream {
    let (compiled, ty) = (emit::bloblang::mapping(emitter, mapping), emitter.runtime("bloblang::Mapping"));
    let (cell, function) = (emitter.name("STEP", step.span), emitter.name("step", step.span));
    emitter.at_start(quote!(let mapping = #compiled; #cell.get_or_init(|| mapping);));
    let [input, record] =
        [&step.signature.input.ty, &returned(step)].map(|ty| rust_type(ty, &quote!(types::)));
    let (run, returned) = match step.operator {
        Operator::FilterMap => (quote!(filter_map), record),
        Operator::AssignKey => (quote!(key), quote!(flow::KeyType)),
        _ => (quote!(map), record),
    };
    let name = &step.name;
    emitter.item(quote! {
        static #cell: ::std::sync::OnceLock<#ty> = ::std::sync::OnceLock::new();
        fn #function(value: &#input) -> records::Result<#returned> {
            flow::step(#name, || records::mapped::#run(value, |this, arena| #cell.wait().map_value(this, arena)))
        }
    });
    quote!(#function(&value)?)
}

struct Parameter {
    name: TokenStream,
    ty: Type,
    argument: TokenStream,
}

fn parameters(step: &Step, value: &TokenStream) -> Vec<Parameter> {
    let key = step.signature.key.as_ref().map(|key| Parameter {
        name: quote!(key),
        ty: Type::option(key.ty.clone()),
        argument: quote!(records::raw::read_key(key)?),
    });
    let value = (step.operator != Operator::Flush).then(|| Parameter {
        name: quote!(value),
        ty: step.signature.input.ty.clone(),
        argument: value.clone(),
    });
    let timestamp = (step.operator == Operator::AssignTimestamp).then(|| Parameter {
        name: quote!(timestamp),
        ty: Type::I64,
        argument: quote!(timestamp),
    });
    [key, value, timestamp].into_iter().flatten().collect()
}

/// What is inside a step's `Result`.
fn returned(step: &Step) -> Type {
    let output = step.signature.output.ty.clone();
    let record = match &step.signature.output_key {
        Some(key) => Type::pair(Type::option(key.clone()), output),
        None => output,
    };
    match step.operator {
        Operator::FilterMap => Type::option(record),
        Operator::FlatMap => Type::list(record),
        _ => record,
    }
}
