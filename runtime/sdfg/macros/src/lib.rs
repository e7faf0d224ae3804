//! The `sdf` attribute of Pipesmith's stand-in for `sdfg`.

use proc_macro::{TokenStream, TokenTree};

/// Marks a package's function, and brings `sql`, `key`, `window` and its states' accessors into scope.
///
/// The compiler has already read the arguments, and written what they ask for to
/// `sdf_scopes::<function>`, beside the function's module.
#[proc_macro_attribute]
pub fn sdf(_arguments: TokenStream, function: TokenStream) -> TokenStream {
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word.to_string() == "fn");
    let added = match function.clone().into_iter().skip_while(|token| !is_keyword(token)).nth(1) {
        Some(name) => format!("#[allow(unused_imports)] use super::sdf_scopes::{name}::*;"),
        None => r#"compile_error!("`#[sdf]` belongs on a function");"#.to_owned(),
    };
    [added.parse::<TokenStream>().expect("both texts are Rust"), function].into_iter().collect()
}
