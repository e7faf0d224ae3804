//! Emits packages. A package's crate becomes a module of the program, so the two share their types.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::scope;
use crate::emit::{Emitter, types};
use crate::graph::service::{Crate, Dataflow, Package, Version};
use crate::types::names;

pub(super) fn emit_all(emitter: &mut Emitter, dataflow: &Dataflow) {
    if dataflow.packages.iter().all(|package| package.rust.is_none()) {
        return;
    }
    emitter.stand_in("sdfg");
    if dataflow.uses_http {
        emitter.stand_in("sdf-http");
    }
    bindings(emitter, &dataflow.packages);
    for package in &dataflow.packages {
        if let Some(rust) = &package.rust {
            emit_crate(emitter, &module(package), rust);
        }
    }
}

pub(super) fn function_path(dataflow: &Dataflow, package: usize, function: usize) -> TokenStream {
    let package = &dataflow.packages[package];
    let function = &package.rust.as_ref().expect("importing a function reads its crate").functions[function];
    let (package, module, name) =
        (module(package), format_ident!("{}", function.module), format_ident!("{}", function.name));
    quote!(#package::#module::#name)
}

fn module(package: &Package) -> Ident {
    format_ident!("{}", names::snake(&format!("package-{}-{}", package.namespace, package.name)))
}

/// Adds `bindings::<namespace>::<package>_types::types`, which is also there without `_types`.
fn bindings(emitter: &mut Emitter, packages: &[Package]) {
    let mut namespaces = BTreeMap::<String, TokenStream>::new();
    for Package { namespace, name, scope, .. } in packages {
        let exports = types::exports(scope, &quote!(super::super::super::super::types));
        for module in [name.clone(), format!("{name}-types")].map(|name| names::snake(&name)) {
            // A package may itself be called `<other>-types`.
            if module == names::snake(name)
                || packages.iter().all(|other| names::snake(&other.name) != module)
            {
                let module = format_ident!("{module}");
                namespaces
                    .entry(names::snake(namespace))
                    .or_default()
                    .extend(quote!(pub mod #module { pub mod types { #exports } }));
            }
        }
    }
    let (names, modules) = (namespaces.keys().map(|name| format_ident!("{name}")), namespaces.values());
    emitter.item(quote! {
        #[allow(unused_imports)]
        pub mod bindings { #(pub mod #names { #modules })* }
    });
}

fn emit_crate(emitter: &mut Emitter, module: &Ident, rust: &Crate) {
    let (folder, root) = (rust.folder.to_string_lossy(), emitter.verbatim(&rust.root));
    let modules = rust.functions.iter().map(|function| format_ident!("{}", function.module));
    let scopes = rust.functions.iter().map(|function| {
        let (name, prefix) = (format_ident!("{}", function.name), quote!(super::super::super::types::));
        let accessors = function
            .states
            .iter()
            .map(|(state, access)| scope::accessor(state, *access, Version::V5, &prefix));
        quote!(pub mod #name { pub use pipesmith::dataflow::prelude::*; #(#accessors)* })
    });
    emitter.item(quote! {
        #[allow(dead_code, unused_imports)]
        #[path = #folder]
        mod #module {
            #root
            #(pub mod #modules;)*
            mod sdf_scopes { #(#scopes)* }
        }
        #[allow(ambiguous_glob_reexports, unused_imports)]
        pub use #module::*;
    });
}
