//! What the form of a call implies, written into the tree so that no later pass need know of it.

use super::{Parser, literal};
use crate::bloblang::ast::{Call, Expr, ExprKind, Literal, Operator};
use crate::bloblang::library::{Builtin, FLOAT32_SPELLED, FLOAT32_WIDENED, Kinds};

impl Parser<'_> {
    pub(super) fn make_explicit(&self, call: &mut Call) {
        if call.builtin.target.is_some_and(|kinds| kinds != Kinds::ANY && kinds.meets(Kinds::NUMBER)) {
            call.target.iter_mut().for_each(widen);
        }
        if matches!(call.builtin.name, "string" | "bytes") {
            call.target.iter_mut().for_each(|target| specialise(target, &FLOAT32_SPELLED));
        }
        if call.has_default() {
            call.target = call.target.take().map(or_null);
        }
        if let ("env" | "file" | "file_rel", [Some(subject), no_cache]) =
            (call.builtin.name, &mut call.arguments[..])
        {
            if !subject.is_fixed() {
                *no_cache = Some(literal(subject.span, Literal::Bool(true)));
            } else if call.builtin.name == "file_rel" && !self.importing.is_empty() {
                self.place_beside_this_file(subject);
            }
        }
    }

    fn place_beside_this_file(&self, path: &mut Expr) {
        if let ExprKind::Literal(Literal::String(bytes)) = &mut path.kind {
            let beside = self.cx.resolve(&*String::from_utf8_lossy(bytes), path.span);
            *bytes = beside.into_os_string().into_encoded_bytes();
        }
    }
}

/// Marks an operand of a calculation. No value is a 32-bit float, so `float32()` must know whether
/// it is its digits that matter, or its exact value.
pub(super) fn widen(operand: &mut Expr) {
    specialise(operand, &FLOAT32_WIDENED);
}

/// Makes a call use another form of its builtin, if `form` is one.
fn specialise(expr: &mut Expr, form: &'static Builtin) {
    if let ExprKind::Call(call) = &mut expr.kind
        && call.builtin.name == form.name
    {
        call.builtin = form;
    }
}

fn or_null(target: Expr) -> Expr {
    let span = target.span;
    let null = literal(span, Literal::Null);
    Expr { span, kind: ExprKind::Binary(Operator::Coalesce, Box::new(target), Box::new(null)) }
}
