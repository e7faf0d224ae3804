//! Checks an operator against the config, and makes it reachable from the generated code.

use pipesmith_codegen::cargo::{Verdict, check_operator};
use pipesmith_codegen::rust::operators::scope_name;
use pipesmith_codegen::source::Position;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ItemFn, LitStr, parse_quote};

use crate::expansion::{caller, config_path};

pub fn expand(config: Option<&LitStr>, mut function: ItemFn) -> syn::Result<TokenStream> {
    let (config, _) = config_path(config)?;
    let name = function.sig.ident.clone();
    match check_operator(&caller(), &config, &name.to_string()) {
        Verdict::Fits => {}
        Verdict::Unused => {
            let message = format!("no step of {} has `uses: {name}`", config.display());
            return Err(syn::Error::new(name.span(), message));
        }
        Verdict::Unchecked(error) => {
            let message = format!("`{name}` can't be checked, as {} has an error: {error}", config.display());
            return Err(syn::Error::new(name.span(), message));
        }
        // The function is left out, as the names that its body needs may be missing.
        Verdict::Errors(errors) => {
            let own = errors.into_iter().filter_map(|(at, message)| {
                Some(syn::Error::new(token_at(function.sig.to_token_stream(), at)?, message))
            });
            return Ok(own.map(syn::Error::into_compile_error).collect());
        }
    }
    let scope = scope_name(&name.to_string());
    function
        .block
        .stmts
        .insert(0, parse_quote!(#[allow(unused_imports)] use crate::pipesmith_generated::#scope::*;));
    let types = function.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(&parameter.ty),
        FnArg::Receiver(_) => None,
    });
    let arguments: Vec<_> =
        (0..function.sig.inputs.len()).map(|index| format_ident!("argument_{index}")).collect();
    let result = &function.sig.output;
    Ok(quote! {
        #function
        impl crate::pipesmith_generated::Operators {
            pub(crate) fn #name(#(#arguments: #types),*) #result {
                #name(#(#arguments),*)
            }
        }
    })
}

fn token_at(tokens: TokenStream, at: Position) -> Option<Span> {
    tokens.into_iter().find_map(|token| {
        let span = token.span().unwrap();
        match token {
            _ if (span.line(), span.column()) == (at.line, at.column) => Some(span.into()),
            TokenTree::Group(group) => token_at(group.stream(), at),
            _ => None,
        }
    })
}
