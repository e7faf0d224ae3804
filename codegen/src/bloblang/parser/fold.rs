//! Operators on two literals, which Benthos works out as it loads a mapping. So `1 / 0` is refused,
//! and `1 + 1` is a literal wherever that matters: as a `match` case, or as an argument to check.

use std::cmp::Ordering;

use super::implied::widen;
use super::{MISTAKE, Parsed, Parser};
use crate::bloblang::ast::{Expr, ExprKind, Literal, Operator};
use crate::diagnostic::Diagnostic;

enum Folded {
    To(Literal),
    /// Valid, and left for run time.
    Later,
    Mismatch,
    ZeroDivisor,
}

impl Parser<'_> {
    pub(super) fn binary(
        &mut self,
        start: usize,
        operator: Operator,
        mut left: Expr,
        mut right: Expr,
    ) -> Parsed<Expr> {
        let span = self.span_from(start);
        // Strings are joined in place, so that a long chain of them is not copied at each link.
        if let (Operator::Add, ExprKind::Literal(Literal::String(text)), Some(more)) =
            (operator, &mut left.kind, right.as_bytes())
        {
            text.extend_from_slice(more);
            return Ok(Expr { span, kind: left.kind });
        }
        let types = literal_type(&left).zip(literal_type(&right));
        let kind = match (types, types.map(|_| fold(operator, left.as_literal(), right.as_literal()))) {
            (_, Some(Folded::To(literal))) => ExprKind::Literal(literal),
            (_, Some(Folded::ZeroDivisor)) => {
                self.note_error(Diagnostic::error(span, "this divides by zero"));
                MISTAKE
            }
            (Some((left, right)), Some(Folded::Mismatch)) => {
                let symbol = operator.symbol();
                let error =
                    Diagnostic::error(span, format!("`{symbol}` can't be applied to {left} and {right}"));
                self.note_error(error.help("convert one side first, with `.string()` or `.number()`"));
                MISTAKE
            }
            _ => {
                self.grow()?;
                if operator != Operator::Coalesce {
                    widen(&mut left);
                    widen(&mut right);
                }
                ExprKind::Binary(operator, Box::new(left), Box::new(right))
            }
        };
        Ok(Expr { span, kind })
    }
}

/// The type, with its article, of an expression that Benthos holds as a literal.
pub(super) fn literal_type(expr: &Expr) -> Option<&'static str> {
    Some(match &expr.kind {
        ExprKind::Literal(Literal::Null) => "null",
        ExprKind::Literal(Literal::Bool(_)) => "a bool",
        ExprKind::Literal(Literal::Int(_) | Literal::Float(_)) => "a number",
        ExprKind::Literal(Literal::String(_)) => "a string",
        ExprKind::Array(_) if expr.is_fixed() => "an array",
        ExprKind::Object(_) if expr.is_fixed() => "an object",
        ExprKind::Call(call) if call.builtin.name == "deleted" => "`deleted()`",
        ExprKind::Call(call) if call.builtin.name == "nothing" => "nothing",
        _ => return None,
    })
}

/// An operand is `None` if it is a literal but not a scalar.
fn fold(operator: Operator, left: Option<&Literal>, right: Option<&Literal>) -> Folded {
    let compared = |holds: fn(Ordering) -> bool| {
        let ordering = left.zip(right).and_then(|(left, right)| compare(left, right));
        ordering.map(|ordering| Folded::To(Literal::Bool(holds(ordering))))
    };
    match operator {
        Operator::And | Operator::Or | Operator::Coalesce => Folded::Later,
        Operator::Equal => compared(Ordering::is_eq).unwrap_or(Folded::Later),
        Operator::NotEqual => compared(Ordering::is_ne).unwrap_or(Folded::Later),
        Operator::Less => compared(Ordering::is_lt).unwrap_or(Folded::Mismatch),
        Operator::LessOrEqual => compared(Ordering::is_le).unwrap_or(Folded::Mismatch),
        Operator::Greater => compared(Ordering::is_gt).unwrap_or(Folded::Mismatch),
        Operator::GreaterOrEqual => compared(Ordering::is_ge).unwrap_or(Folded::Mismatch),
        _ => left
            .zip(right)
            .and_then(|(left, right)| calculate(operator, left, right))
            .unwrap_or(Folded::Mismatch),
    }
}

fn compare(left: &Literal, right: &Literal) -> Option<Ordering> {
    match (left, right) {
        (Literal::String(left), Literal::String(right)) => Some(left.cmp(right)),
        (Literal::Int(left), Literal::Int(right)) => Some(left.cmp(right)),
        _ => left.as_float()?.partial_cmp(&right.as_float()?),
    }
}

fn calculate(operator: Operator, left: &Literal, right: &Literal) -> Option<Folded> {
    use Literal::{Float, Int};
    let result = match (operator, left, right) {
        (Operator::Add, Int(left), Int(right)) => Int(left.wrapping_add(*right)),
        (Operator::Subtract, Int(left), Int(right)) => Int(left.wrapping_sub(*right)),
        (Operator::Multiply, Int(left), Int(right)) => Int(left.wrapping_mul(*right)),
        (Operator::Remainder, ..) => match (left.as_int()?, right.as_int()?) {
            (_, 0) => return Some(Folded::ZeroDivisor),
            (left, right) => Int(left.wrapping_rem(right)),
        },
        _ => match (operator, left.as_float()?, right.as_float()?) {
            (Operator::Add, left, right) => Float(left + right),
            (Operator::Subtract, left, right) => Float(left - right),
            (Operator::Multiply, left, right) => Float(left * right),
            (_, _, 0.0) => return Some(Folded::ZeroDivisor),
            (_, left, right) => Float(left / right),
        },
    };
    Some(match result {
        // No literal spells an infinity.
        Float(float) if !float.is_finite() => Folded::Later,
        result => Folded::To(result),
    })
}
