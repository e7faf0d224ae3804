//! The users' Rust, parsed so that every part keeps its place in the YAML.

use proc_macro2::{TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::Visit;

use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

/// How deep Rust may nest, since the parser recurses.
const MAX_DEPTH: usize = 200;

pub fn span_of(text: &Text, node: &impl Spanned) -> Span {
    text.span_of(node.span().byte_range())
}

pub fn parse(text: &Text) -> Result<syn::File, Diagnostic> {
    let invalid = |span: proc_macro2::Span, cause: &dyn std::fmt::Display| {
        let end = text.as_str().trim_end().len();
        // An error at the end of the input has no place of its own.
        let bytes =
            Some(span.byte_range()).filter(|bytes| bytes.end > 0).unwrap_or(end.saturating_sub(1)..end);
        Diagnostic::error(text.span_of(bytes), format!("this is not valid Rust: {cause}"))
    };
    let tokens = text.as_str().parse::<TokenStream>();
    let tokens =
        tokens.map_err(|error| invalid(error.span(), &"a bracket, quote or comment is not matched"))?;
    if nests_deeper(tokens.clone(), MAX_DEPTH) {
        return Err(Diagnostic::error(
            text.span(),
            format!("this Rust nests deeper than the limit of {MAX_DEPTH}"),
        ));
    }
    syn::parse2(tokens).map_err(|error| invalid(error.span(), &error))
}

/// Counts brackets, and runs of prefix operators.
fn nests_deeper(tokens: TokenStream, limit: usize) -> bool {
    let mut operators = 0;
    tokens.into_iter().any(|token| {
        let before = operators;
        operators = if matches!(token, TokenTree::Punct(_)) { operators + 1 } else { 0 };
        match token {
            _ if before >= limit => true,
            TokenTree::Group(group) => nests_deeper(group.stream(), limit - before - 1),
            _ => false,
        }
    })
}

/// The one function that a `run` holds.
pub fn function(text: &Text) -> Result<syn::ItemFn, Diagnostic> {
    let mut found = None;
    for item in parse(text)?.items {
        match item {
            syn::Item::Fn(function) if found.is_none() => found = Some(function),
            other => {
                let error =
                    Diagnostic::error(span_of(text, &other), "`run` must hold one function and nothing else");
                return Err(error.help("move this inside the function's body"));
            }
        }
    }
    found.ok_or_else(|| {
        let help = "write one, as in `fn shout(text: String) -> Result<String> { Ok(text.to_uppercase()) }`";
        Diagnostic::error(text.span(), "`run` holds no function").help(help)
    })
}

/// The place of a call of `accessor`, in a function that never calls the method `sql`.
pub(crate) fn frame_call(text: &Text, accessor: &str) -> Option<Span> {
    struct Calls<'a> {
        accessor: &'a str,
        first: Option<proc_macro2::Span>,
        queries: bool,
    }
    impl Visit<'_> for Calls<'_> {
        fn visit_expr(&mut self, expr: &syn::Expr) {
            match expr {
                syn::Expr::MethodCall(call) => self.queries |= call.method == "sql",
                syn::Expr::Call(call) => {
                    if matches!(&*call.func, syn::Expr::Path(path) if path.path.is_ident(self.accessor)) {
                        self.first.get_or_insert(call.span());
                    }
                }
                _ => {}
            }
            syn::visit::visit_expr(self, expr);
        }
    }
    let mut calls = Calls { accessor, first: None, queries: false };
    calls.visit_item_fn(&function(text).ok()?);
    calls.first.filter(|_| !calls.queries).map(|call| text.span_of(call.byte_range()))
}
