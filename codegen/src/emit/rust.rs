//! Emits what surrounds the Rust that users write: its scope, and the calls of `rust` processors.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, types};
use crate::graph::RustFunction;
use crate::rust::operators;
use crate::source::{Span, Text};
use crate::types::Types;

/// What a config's Rust is, and asks for.
pub(super) struct Needs<'a> {
    /// Each function's text; absent for one that is elsewhere.
    pub functions: Vec<Option<&'a Text>>,
    pub dependencies: &'a BTreeMap<String, String>,
    pub uses_http: bool,
    /// Further items of `scope`.
    pub prelude: TokenStream,
}

/// Adds the types, the crates, and the module `scope`, whose names every function sees.
pub(super) fn surroundings(emitter: &mut Emitter, declared: &Types, needs: Needs) {
    let Needs { functions, dependencies, uses_http, prelude } = needs;
    let names_serde = functions.iter().flatten().any(|rust| rust.as_str().contains("serde"));
    let unseen_code = !dependencies.is_empty() || functions.iter().any(Option::is_none);
    types::module(emitter, declared, names_serde || unseen_code);
    if names_serde {
        // Its derives look for the crate itself, not for a name in scope.
        emitter.dependency("serde", "\"1\"");
    }
    dependencies.iter().for_each(|(name, toml)| emitter.dependency(name, toml));
    if functions.is_empty() {
        return;
    }
    let (sdfg, types) = (emitter.runtime("sdfg"), types::exports(&declared.scope, &quote!(super::types)));
    let http = uses_http.then(|| emitter.runtime("sdf_http")).map(|path| quote!(pub use #path;));
    emitter.item(quote! {
        #[allow(unused_imports)]
        mod scope {
            pub use #sdfg::{self, Result, anyhow, serde};
            #prelude
            #http
            #types
        }
    });
}

/// The items that bring a function into a step's module, and its path there. An operator is reached
/// through the method that `#[pipesmith::operator]` adds to `Operators`.
pub(super) fn function(
    emitter: &mut Emitter,
    name: &str,
    inline: Option<&Text>,
    scope: &Ident,
) -> (TokenStream, TokenStream) {
    let function = format_ident!("{}", name);
    if let Some(rust) = inline {
        let rust = emitter.verbatim(rust);
        return (quote!(use super::#scope::*; #rust), quote!(self::#function));
    }
    if emitter.operators.is_empty() {
        emitter.item(quote!(
            pub struct Operators;
        ));
    }
    if emitter.operators.insert(name.to_owned()) {
        let module = operators::scope_name(name);
        emitter.item(quote!(pub mod #module { pub use super::#scope::*; }));
    }
    (quote!(), quote!(super::Operators::#function))
}

/// The settings of a `rust` processor.
pub(super) fn processor(emitter: &mut Emitter, step: &RustFunction, span: Span) -> TokenStream {
    let RustFunction { name, skips_flagged, .. } = step;
    let (items, function) = function(emitter, name, step.inline.as_ref(), &format_ident!("scope"));
    let (module, wrapper) = (emitter.name("step", span), format_ident!("call_{}", name));
    let input = types::rust_type(&step.input.ty, &quote!(super::types::));
    let decode = if RustFunction::is_raw(&step.input.ty) { quote!(Raw::from_raw) } else { quote!(from_json) };
    let encode = if RustFunction::is_raw(&step.output.ty) {
        quote!(Raw::write_raw)
    } else {
        quote!(Record::write_json)
    };
    let called = quote!(pipesmith::operator::step(#name, || #function(value))?);
    let result = if step.drops { called } else { quote!(Some(#called)) };
    emitter.item(quote! {
        #[allow(unused_imports)]
        mod #module {
            #items
            pub(super) fn #wrapper(content: &[u8]) -> pipesmith::core::Result<Option<Vec<u8>>> {
                let value: #input = pipesmith::records::#decode(content)?;
                Ok(#result.map(|result| {
                    let mut written = Vec::new();
                    pipesmith::records::#encode(&result, &mut written);
                    written
                }))
            }
        }
    });
    quote!(pipesmith::operator::Settings { name: #name, call: #module::#wrapper, skips_flagged: #skips_flagged })
}
