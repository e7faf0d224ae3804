//! Emits the modules whose names a step's Rust can use.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::emit::{Emitter, types};
use crate::graph::service::{Access, Service, Version};
use crate::types::{Declaration, names};

/// The modules that add one service's state accessors to `scope`, each emitted when it is first needed.
#[derive(Default)]
pub(super) struct ServiceScopes(Vec<(Access, Ident)>);

impl ServiceScopes {
    pub fn get(
        &mut self,
        emitter: &mut Emitter,
        service: &Service,
        version: Version,
        access: Access,
    ) -> Ident {
        if service.states.is_empty() {
            return format_ident!("scope");
        }
        if let Some((_, name)) = self.0.iter().find(|(known, _)| *known == access) {
            return name.clone();
        }
        let name = emitter.name("scope", service.name.span());
        let accessors = service.states.iter().map(|state| {
            let access = if state.from.is_some() { Access::Table } else { access };
            accessor(&state.declaration, access, version, &quote!(super::types::))
        });
        emitter.item(quote! {
            #[allow(dead_code, unused_imports)]
            mod #name {
                pub use super::scope::*;
                #(#accessors)*
            }
        });
        self.0.push((access, name.clone()));
        name
    }
}

/// The function that has a state's name. `prefix` leads to the declared types.
pub(super) fn accessor(
    state: &Declaration,
    access: Access,
    version: Version,
    prefix: &TokenStream,
) -> TokenStream {
    let flow = quote!(pipesmith::dataflow);
    let (ty, getter) = match (access, state.row()) {
        (Access::Keyed, None) => (quote!(#flow::Counter), quote!(counter)),
        (Access::Keyed, Some(row)) => {
            let row = types::rust_type(row, prefix);
            (quote!(#flow::RowHandle<#row>), quote!(row))
        }
        (Access::Whole, None) if version == Version::V4 => {
            (quote!(Vec<#flow::CountItem>), quote!(count_items))
        }
        (Access::Whole, None) => (quote!(Vec<(String, u32)>), quote!(counts)),
        (Access::Whole, Some(_)) | (Access::Table, _) => (quote!(#flow::StateFrame), quote!(frame)),
    };
    let (name, function) = (&state.name, format_ident!("{}", names::snake(&state.name)));
    quote!(pub fn #function() -> #ty { #flow::#getter(#name) })
}
