//! Checks a dataflow's `mapping:` steps against the types that they stand between.

use super::advice::declared_at;
use super::bloblang::{Checker, Start};
use super::fit::Fit;
use super::ty::{Declared, Ty};
use crate::Compilation;
use crate::bloblang::library::Kinds;
use crate::diagnostic::Diagnostic;
use crate::graph::Dataflow;
use crate::graph::service::{Operator, TypedMapping};
use crate::source::Span;

const KEYS: Kinds = Kinds::NUMBER.or(Kinds::BOOL).or(Kinds::STRING).or(Kinds::TIMESTAMP);

pub fn check_dataflow(dataflow: &mut Dataflow, cx: &mut Compilation) {
    let mut declared = Declared::default();
    for TypedMapping { mapping, operator, input, result } in dataflow.mappings_mut() {
        let mut checker = Checker::new(&cx.sources, true);
        let made = checker.mapping(mapping, &declared.ty(&input.ty, input.span), Start::Unset);
        let made = if operator == Operator::FilterMap { made.without(Kinds::DELETED) } else { made };
        let (mut diagnostics, mut fit) = (checker.into_diagnostics(), Fit::new(&cx.sources, true));
        fit.proves(&made, &result, mapping.span);
        if operator == Operator::AssignKey {
            diagnostics.extend(unfit_key(&made, mapping.span));
        }
        diagnostics.append(&mut fit.errors);
        diagnostics.into_iter().for_each(|diagnostic| cx.report(diagnostic));
    }
}

/// The error for an `assign-key` mapping that makes something other than a key.
fn unfit_key(made: &Ty, mapping: Span) -> Option<Diagnostic> {
    let at = made.source(made.offending(KEYS)?).unwrap_or(mapping);
    let error = Diagnostic::error(at, "a key must be a string, a number or a bool");
    let error = declared_at(error.label(format!("this is `{made}`")), made);
    Some(error.help("pick one field, give an optional one a fallback with `.or(...)`, or use `.string()`"))
}
