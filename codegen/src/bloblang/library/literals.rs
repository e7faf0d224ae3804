//! Reading constant arguments, for the checks that look at several at once.

use super::Objection;
use crate::bloblang::ast::{Expr, ExprKind, Literal};

/// An integer argument, or `preset` where it was left out. `None` if it isn't known yet.
pub(super) fn int_or(argument: &Option<Expr>, preset: Option<i64>) -> Option<i64> {
    argument.as_ref().map_or(preset, |argument| argument.as_literal()?.as_int())
}

pub(super) fn refuse_if(wrong: bool, reason: &str) -> Result<(), Objection> {
    if wrong { Err(Objection::Refused(reason.to_owned())) } else { Ok(()) }
}

pub(super) fn is_other_than_string(expr: &Expr) -> bool {
    expr.is_constant() && !matches!(expr.kind, ExprKind::Literal(Literal::String(_)))
}

/// The items of a constant array.
pub(super) fn items(expr: &Expr) -> Option<&[Expr]> {
    match &expr.kind {
        ExprKind::Array(items) if expr.is_constant() => Some(items),
        _ => None,
    }
}
