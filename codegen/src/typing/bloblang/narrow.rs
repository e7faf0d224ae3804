//! What follows from a test's outcome.

use std::rc::Rc;

use super::Checker;
use super::scope::{Place, Scope};
use crate::bloblang::ast::{Call, Expr, ExprKind, Literal, Operator};
use crate::bloblang::library::Kinds;
use crate::typing::ty::{Ty, VACANT};

/// How many null tests of expressions without a place are remembered.
const MAX_TESTED: usize = 32;

impl<'a> Checker<'a> {
    pub(super) fn assuming(&mut self, test: &'a Expr, holds: bool, scope: &Scope<'a>) -> Scope<'a> {
        let mut scope = scope.clone();
        self.assume(test, holds, &mut scope);
        scope
    }

    pub(super) fn assume(&mut self, test: &'a Expr, holds: bool, scope: &mut Scope<'a>) {
        match &test.kind {
            ExprKind::Not(inner) => self.assume(inner, !holds, scope),
            ExprKind::Lambda(name, body) => {
                let mut inner = scope.clone();
                inner.name_context(&name.text);
                self.assume(body, holds, &mut inner);
                (scope.slots, scope.unreachable) = (inner.slots, inner.unreachable);
            }
            &ExprKind::Binary(operator @ (Operator::And | Operator::Or), ref left, ref right) => {
                if holds == (operator == Operator::And) {
                    self.assume(left, holds, scope);
                    self.assume(right, holds, scope);
                } else {
                    *scope = self.assuming(left, holds, scope).merge(self.assuming(right, holds, scope));
                }
            }
            &ExprKind::Binary(operator @ (Operator::Equal | Operator::NotEqual), ref left, ref right) => {
                let (subject, other) = if left.is_constant() { (right, left) } else { (left, right) };
                self.assume_equal(subject, other, holds == (operator == Operator::Equal), scope);
            }
            ExprKind::Call(call) if call.builtin.name == "exists" => assume_exists(call, holds, scope),
            ExprKind::Variable(name) => self.assume_variable(name, holds, scope),
            _ => match scope.place(test) {
                Some(place) if holds => scope.refine(&place, &|ty| ty.without(VACANT)),
                Some(_) => {}
                None => excuse_defaulted(test, scope),
            },
        }
    }

    /// A case of a `match`, whose `this` is the subject.
    pub(super) fn assume_case(
        &mut self,
        subject: Option<&'a Expr>,
        constant: &'a Expr,
        equal: bool,
        scope: &mut Scope<'a>,
    ) {
        if let Some(literal) = constant.as_literal() {
            scope.refine(&scope.this.clone(), &|ty| equal_to(ty, literal, equal));
        }
        if let Some(subject) = subject {
            let this = scope.leave_context();
            self.assume_equal(subject, constant, equal, scope);
            scope.this = this;
        }
    }

    fn assume_equal(&mut self, subject: &'a Expr, other: &'a Expr, equal: bool, scope: &mut Scope<'a>) {
        match (other.as_literal(), scope.place(subject), type_test(subject, other, scope)) {
            (_, _, Some((place, kinds))) => {
                scope.refine(&place, &|ty| if equal { ty.only(kinds) } else { ty.without(kinds) });
            }
            (Some(literal), Some(place), _) => {
                scope.refine(&place, &|ty| equal_to(ty, literal, equal));
                if *literal == Literal::Null && !equal {
                    self.excuse_copies(&place, scope);
                }
            }
            (Some(Literal::Null), None, _) if !equal => {
                scope.tested.truncate(MAX_TESTED);
                scope.tested.insert(0, self.sources.snippet(subject.span));
            }
            (Some(&Literal::Bool(truth)), None, _) => self.assume(subject, truth == equal, scope),
            _ => [subject, other].iter().for_each(|side| excuse_defaulted(side, scope)),
        }
    }

    /// After `let copy = this.field`, a null test of either one serves for the other.
    fn excuse_copies(&self, tested: &Place, scope: &mut Scope<'a>) {
        let top = scope.at_top();
        for (name, definition) in self.definitions.near(tested) {
            let Some(original) = top.place(definition) else { continue };
            let places = [original, Place::variable(name)];
            if places.contains(tested) {
                places.iter().for_each(|place| excuse(place, scope));
            }
        }
    }

    /// Things may have changed since the variable was set, so what its test showed only excuses a null.
    fn assume_variable(&mut self, name: &str, holds: bool, scope: &mut Scope<'a>) {
        let Some(definition) = self.definitions.get(name).filter(|_| self.budget > 0) else { return };
        let definitions = std::mem::take(&mut self.definitions);
        definition.walk(&mut |_| self.budget = self.budget.saturating_sub(1));
        let mut shown = scope.at_top();
        self.assume(definition, holds, &mut shown);
        definition.walk(&mut |expr| {
            if let Some(place) = shown.place(expr).filter(|place| !shown.read(place).sure.meets(VACANT)) {
                excuse(&place, scope);
            }
        });
        self.definitions = definitions;
    }
}

fn equal_to(ty: Ty, literal: &Literal, equal: bool) -> Ty {
    match (literal, equal) {
        (Literal::Null, true) => ty.only(VACANT),
        (Literal::Null, false) => ty.without(VACANT),
        (Literal::String(word), _) => {
            let mut ty = if equal { ty.only(Kinds::TEXT.or(Kinds::TIMESTAMP)) } else { ty };
            let Some(words) = &mut ty.words else { return ty };
            Rc::make_mut(words).retain(|each| (each.as_bytes() == word) == equal);
            if words.is_empty() { ty.without(Kinds::STRING) } else { ty }
        }
        (_, true) => ty.without(VACANT),
        (_, false) => ty,
    }
}

/// The place and the kinds that `place.type() == "name"` asks about.
fn type_test(subject: &Expr, name: &Expr, scope: &Scope) -> Option<(Place, Kinds)> {
    let ExprKind::Call(call) = &subject.kind else { return None };
    let place = scope.place(call.target.as_ref().filter(|_| call.builtin.name == "type")?)?;
    let kinds = match name.as_str()? {
        "null" => VACANT,
        "bool" => Kinds::BOOL,
        "number" => Kinds::NUMBER,
        "string" => Kinds::STRING,
        "bytes" => Kinds::BYTES,
        "timestamp" => Kinds::TIMESTAMP,
        "array" => Kinds::ARRAY,
        "object" => Kinds::OBJECT,
        _ => return None,
    };
    Some((place, kinds))
}

/// `exists` counts as a null test, though a key that is there may hold null.
fn assume_exists(call: &Call, holds: bool, scope: &mut Scope) {
    let (Some(target), [Some(path)]) = (&call.target, &call.arguments[..]) else { return };
    let Some((place, path)) = scope.place(target).zip(path.as_dotted_path()).filter(|_| holds) else {
        return;
    };
    let place = place.then(path);
    scope.refine(&place, &|ty| ty.without(Kinds::NOTHING).doubting(Kinds::NULL));
    excuse(&place, scope);
}

/// A test such as `this.n.or(0) > 0` may well have ruled out null, for either outcome.
fn excuse_defaulted(test: &Expr, scope: &mut Scope) {
    test.walk(&mut |expr| {
        let tried = match &expr.kind {
            ExprKind::Binary(Operator::Coalesce, tried, _) => Some(&**tried),
            ExprKind::Call(call) if matches!(call.builtin.name, "or" | "catch") => call.target.as_ref(),
            _ => None,
        };
        let mut innermost = tried;
        while let Some(Expr { kind: ExprKind::Call(call), .. }) =
            innermost.filter(|expr| scope.place(expr).is_none())
        {
            innermost = call.target.as_ref();
        }
        if let Some(place) = innermost.and_then(|expr| scope.place(expr)) {
            excuse(&place, scope);
        }
    });
}

/// Stops holding null against a place and its parents, without ruling it out.
fn excuse(place: &Place, scope: &mut Scope) {
    for place in place.with_parents() {
        if scope.read(&place).sure.meets(VACANT) {
            scope.refine(&place, &|ty| ty.doubting(VACANT));
        }
    }
}
