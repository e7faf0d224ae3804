//! Binary operators.

use super::Checker;
use super::scope::Scope;
use crate::bloblang::ast::{Expr, Literal, Operator};
use crate::bloblang::library::Kinds;
use crate::types::{Shape, Type};
use crate::typing::advice;
use crate::typing::ty::{I64_RANGE, Ty, UNUSABLE};

/// What is joined and ordered as text.
const WORDS: Kinds = Kinds::TEXT.or(Kinds::TIMESTAMP);
/// What `&&` and `||` take.
const TRUTHS: Kinds = Kinds::BOOL.or(Kinds::NUMBER);

impl<'a> Checker<'a> {
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
        scope: &Scope<'a>,
    ) -> Ty {
        let user = &format!("`{}`", operator.symbol());
        match operator {
            Operator::Coalesce => return self.coalesce(left, right, scope),
            Operator::Add => return self.sum(left, right, scope),
            Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Remainder => {
                let [left, right] = [left, right].map(|side| self.operand(side, Kinds::NUMBER, user, scope));
                return match operator {
                    Operator::Divide => Ty::of(Kinds::FLOAT),
                    Operator::Remainder => Ty::integer(I64_RANGE),
                    _ => arithmetic(&left, &right),
                };
            }
            Operator::And | Operator::Or => {
                self.operand(left, TRUTHS, user, scope);
                let undecided = self.assuming(left, operator == Operator::And, scope);
                self.operand(right, TRUTHS, user, &undecided);
            }
            Operator::Equal | Operator::NotEqual => {
                let [one, other] = [(left, right), (right, left)].map(|(side, opposite)| {
                    let is_null_test = opposite.as_literal() == Some(&Literal::Null);
                    self.tested_expr(side, is_null_test, scope)
                });
                match left.as_literal() {
                    Some(_) => self.check_comparable(&other, &one, left),
                    None => self.check_comparable(&one, &other, right),
                }
            }
            Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => {
                self.alike(left, right, WORDS, user, scope);
            }
        }
        Ty::of(Kinds::BOOL)
    }

    /// A null test guards a path, though not a call, against leading nowhere.
    fn tested_expr(&mut self, expr: &'a Expr, is_null_test: bool, scope: &Scope<'a>) -> Ty {
        if is_null_test && scope.place(expr).is_some() {
            self.expr(expr, &scope.guarded())
        } else {
            self.expr(expr, scope)
        }
    }

    fn sum(&mut self, left: &'a Expr, right: &'a Expr, scope: &Scope<'a>) -> Ty {
        let [left, right] = self.alike(left, right, Kinds::TEXT, "`+`", scope);
        match (
            left.may_be(Kinds::NUMBER) && right.may_be(Kinds::NUMBER),
            left.may_be(WORDS) && right.may_be(WORDS),
        ) {
            (true, false) => arithmetic(&left, &right),
            (false, true) => Ty::of(Kinds::STRING),
            _ => Ty::any_of(Kinds::NUMBER.or(Kinds::STRING)),
        }
    }

    /// The operands of an operator that takes two numbers, or else text after one of the kinds `first`.
    fn alike(
        &mut self,
        left: &'a Expr,
        right: &'a Expr,
        first: Kinds,
        user: &str,
        scope: &Scope<'a>,
    ) -> [Ty; 2] {
        let given = self.expr(left, scope);
        let one = self.demand(left.span, &given, Kinds::NUMBER.or(first), user, scope);
        // An operator that is wrong for both sides is one mistake.
        let excused = if given.may_be(Kinds::NUMBER.or(first)) { Kinds::NONE } else { given.kinds() };
        let other = self.operand(right, Kinds::NUMBER.or(WORDS).or(excused), user, scope).without(excused);
        let clash = |one: &Ty, other: &Ty| {
            let shared = [Kinds::NUMBER, WORDS].into_iter().filter(|&kinds| other.may_be(kinds));
            one.offending(shared.fold(Kinds::NONE, Kinds::or))
        };
        if one.is_never() || other.is_never() || clash(&one, &other).or(clash(&other, &one)).is_none() {
            return [one, other];
        }
        let is_certain =
            ![Kinds::NUMBER, WORDS].iter().any(|&kinds| one.may_be(kinds) && other.may_be(kinds));
        if self.objects(is_certain, scope) {
            self.mixed_operands(user, (left, &one), (right, &other));
        }
        [Ty::unknown(), Ty::unknown()]
    }

    /// Reports a comparison whose outcome its types decide.
    pub(super) fn check_comparable(&mut self, subject: &Ty, other: &Ty, at: &Expr) {
        let (one, two) = (subject.clone().without(UNUSABLE), other.clone().without(UNUSABLE));
        if !self.typed || one.is_never() || two.is_never() || one.declared.is_none() && two.declared.is_none()
        {
            return;
        }
        let declared = one.declared.as_ref().map(|declared| &declared.ty);
        if ![TRUTHS, WORDS, Kinds::ARRAY, Kinds::OBJECT]
            .iter()
            .any(|&kinds| one.may_be(kinds) && two.may_be(kinds))
        {
            self.never_equal(&one, &two, at);
        } else if let Some(word) = at.as_str()
            && let Some((ty, Shape::Enum { variants, tagged: true })) =
                declared.zip(declared.and_then(Type::shape))
            && !variants.iter().any(|variant| variant.read[0] == word)
        {
            self.complain(advice::no_such_variant(ty, variants, word, at.span));
        }
    }
}

/// Two integers give an integer, and wrap.
fn arithmetic(left: &Ty, right: &Ty) -> Ty {
    let sides = [left, right].map(|side| side.clone().only(Kinds::NUMBER));
    let is_signed = |side: &Ty| side.range.is_some_and(|(_, max)| max <= I64_RANGE.1);
    if sides.iter().all(|side| side.is_within(Kinds::INT)) {
        if sides.iter().all(is_signed) { Ty::integer(I64_RANGE) } else { Ty::of(Kinds::INT) }
    } else if sides.iter().any(|side| side.kinds() == Kinds::FLOAT) {
        Ty::of(Kinds::FLOAT)
    } else {
        Ty::any_of(Kinds::NUMBER)
    }
}
