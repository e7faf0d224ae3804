//! Carries what the compiler gives into the crate that is being built.

use std::path::PathBuf;

use pipesmith_codegen::cargo::{CONFIG_VARIABLE, Caller, Expansion};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::LitStr;

pub fn caller() -> Caller {
    let file = proc_macro::Span::call_site().local_file().and_then(|file| std::path::absolute(file).ok());
    Caller { package: std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into(), file }
}

/// The config that a macro names, or else the build script's, and what to blame for its errors.
pub fn config_path(named: Option<&LitStr>) -> syn::Result<(PathBuf, Span)> {
    let of_build_script = || Some((std::env::var_os(CONFIG_VARIABLE)?.into(), Span::call_site()));
    named.map(|path| (path.value().into(), path.span())).or_else(of_build_script).ok_or_else(|| {
        let message =
            "no config is named: give its path here, or call `pipesmith_codegen::build` in build.rs";
        syn::Error::new(Span::call_site(), message)
    })
}

/// `mod pipesmith_generated`, which makes the crate depend on the files that were read.
pub fn module(expansion: Expansion, blamed: Span) -> syn::Result<TokenStream> {
    let code: TokenStream = expansion.code.map_err(|errors| refusal(&errors, blamed))?.parse()?;
    let files = expansion.files.iter().filter_map(|file| file.to_str());
    Ok(quote! {
        #[allow(warnings, clippy::all)]
        mod pipesmith_generated {
            #(const _: &[u8] = include_bytes!(#files);)*
            #code
        }
    })
}

/// rustc puts its own `error: ` in front.
fn refusal(errors: &str, blamed: Span) -> syn::Error {
    syn::Error::new(blamed, errors.strip_prefix("error: ").unwrap_or(errors).trim_end())
}
