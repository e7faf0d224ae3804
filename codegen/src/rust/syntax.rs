//! The users' Rust, parsed so that every part keeps its place in the YAML.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::visit::Visit;

use crate::diagnostic::Diagnostic;
use crate::source::{Span, Text};

/// How deep Rust may nest, since the parser recurses.
const MAX_DEPTH: usize = 200;
/// It also recurses without brackets, as in `return return ..` or `Vec<Vec<..`, and unoptimised it
/// takes up to 35 KiB of stack for a token.
const MAX_RUN: usize = 5000;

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
    if longest_run(tokens.clone()) > MAX_RUN {
        let message =
            format!("an expression or type in this Rust is longer than the limit of {MAX_RUN} tokens");
        return Err(Diagnostic::error(text.span(), message).help("split it into several statements"));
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

/// A bound on the depth of the syntax tree: the most tokens that one statement, item, arm or element
/// has, added to the same for the brackets among `tokens`.
fn longest_run(tokens: TokenStream) -> usize {
    let (mut run, mut longest, mut longest_inner) = (0, 0, 0);
    // What `run` goes back to. A comma may be inside `<..>` or `|..|`, and then ends nothing before them.
    let (mut at_comma, mut at_else) = (0, 0);
    let (mut after_block, mut after_equals) = (false, false);
    for token in tokens {
        run += 1;
        longest = longest.max(run);
        let punct = if let TokenTree::Punct(punct) = &token { Some(punct.as_char()) } else { None };
        match (&token, punct) {
            (TokenTree::Group(group), _) => longest_inner = longest_inner.max(longest_run(group.stream())),
            (TokenTree::Ident(word), _) if word == "else" => run = run.min(at_else + 1),
            (TokenTree::Ident(word), _) if after_block && word != "as" && word != "in" => {
                (run, at_comma, at_else) = (1, 0, 1);
            }
            (TokenTree::Ident(word), _) if word == "if" => at_else = run,
            (_, Some(';')) => (run, at_comma) = (0, 0),
            (_, Some('>')) if after_equals => (run, at_comma) = (0, 0),
            (_, Some('#')) if after_block => (run, at_comma) = (1, 0),
            (_, Some('<' | '|')) => at_comma = run,
            (_, Some(',')) => run = at_comma,
            _ => {}
        }
        after_block = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        after_equals = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '=' && punct.spacing() == Spacing::Joint);
    }
    longest + longest_inner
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
