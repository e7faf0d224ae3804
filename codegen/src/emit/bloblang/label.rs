//! Short renderings of expressions, by which run-time errors say which value failed.

use proc_macro2::TokenStream;
use quote::quote;

use crate::bloblang::ast::{Expr, ExprKind, Literal};

/// How many levels of an expression are shown, which keeps the labels of a long one from adding
/// up to its square.
const DEPTH: u32 = 3;

/// `call` gives a `Result`. This is the same, with `expr` named in its error.
pub fn blame(call: &TokenStream, expr: &Expr) -> TokenStream {
    let label = label(expr, DEPTH);
    quote!(at(#call, #label))
}

/// As [`blame`], with the error passed on.
pub fn blamed(call: &TokenStream, expr: &Expr) -> TokenStream {
    let result = blame(call, expr);
    quote!(#result?)
}

/// Strings are left out, since one may be a secret.
fn label(expr: &Expr, depth: u32) -> String {
    let (base, segments) = expr.as_path();
    let operand = |inner: &Expr| match inner.kind {
        ExprKind::Binary(..) => format!("({})", label(inner, depth - 1)),
        _ => label(inner, depth - 1),
    };
    let base = match &base.kind {
        ExprKind::This => "this".to_owned(),
        ExprKind::Root => "root".to_owned(),
        ExprKind::Parameter(name) => name.clone(),
        ExprKind::Variable(name) => format!("${name}"),
        ExprKind::Metadata(key) => format!("@{}", key.as_deref().unwrap_or_default()),
        ExprKind::Literal(Literal::Null) => "null".to_owned(),
        ExprKind::Literal(Literal::Bool(truth)) => truth.to_string(),
        ExprKind::Literal(Literal::Int(int)) => int.to_string(),
        ExprKind::Literal(Literal::Float(float)) => float.to_string(),
        ExprKind::Literal(Literal::String(_)) | ExprKind::EnvString(_) => "\"..\"".to_owned(),
        ExprKind::Array(_) => "[..]".to_owned(),
        ExprKind::Object(_) => "{..}".to_owned(),
        ExprKind::Not(inner) if depth > 0 => format!("!{}", operand(inner)),
        ExprKind::Binary(operator, left, right) if depth > 0 => {
            format!("{} {} {}", operand(left), operator.symbol(), operand(right))
        }
        ExprKind::Call(call) if depth > 0 => {
            let target = call.target.as_ref().map(|target| operand(target) + ".").unwrap_or_default();
            let arguments = if call.arguments.iter().any(Option::is_some) { ".." } else { "" };
            format!("{target}{}({arguments})", call.builtin.name)
        }
        _ => "(..)".to_owned(),
    };
    segments.iter().fold(base, |path, segment| path + "." + segment)
}
