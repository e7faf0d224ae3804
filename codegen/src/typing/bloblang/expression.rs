//! Literals, paths, branches and contexts.

use super::Checker;
use super::scope::{Scope, VARIABLES};
use crate::bloblang::ast::{Expr, ExprKind, Literal, Pattern};
use crate::bloblang::library::Kinds;
use crate::source::Span;
use crate::typing::ty::{Object, Ty, UNUSABLE, VACANT};

impl<'a> Checker<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr, scope: &Scope<'a>) -> Ty {
        self.budget = self.budget.saturating_sub(1);
        let ty = match &expr.kind {
            // These leave each result with the expression that gave it.
            ExprKind::If { branches, otherwise } => {
                return self.branches(expr, branches, otherwise.as_deref(), scope);
            }
            ExprKind::Match { subject, cases } => return self.cases(expr, subject.as_deref(), cases, scope),
            ExprKind::Scoped(target, body) => return self.scoped(target, body, scope),
            ExprKind::Lambda(name, body) => {
                let mut scope = scope.clone();
                scope.name_context(&name.text);
                return self.expr(body, &scope);
            }
            ExprKind::Literal(literal) => literal_type(literal),
            ExprKind::EnvString(_) => Ty::of(Kinds::STRING),
            ExprKind::EnvLiteral(_) | ExprKind::Metadata(Some(_)) => Ty::unknown(),
            ExprKind::Metadata(None) => Ty::of(Kinds::OBJECT),
            ExprKind::Array(items) => Ty::tuple(items.iter().map(|item| self.expr(item, scope)).collect()),
            ExprKind::Object(entries) => self.object(entries, scope),
            ExprKind::This | ExprKind::Root | ExprKind::Parameter(_) => {
                scope.place(expr).map_or_else(Ty::unknown, |place| scope.read(&place))
            }
            ExprKind::Variable(name) => self.variable(name, expr.span, scope),
            ExprKind::Field(base, name) => {
                let holder = self.expr(base, scope);
                self.field(&holder, &name.text, name.span, scope)
            }
            ExprKind::Not(operand) => {
                self.operand(operand, Kinds::BOOL, "`!`", scope);
                Ty::of(Kinds::BOOL)
            }
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, scope),
            ExprKind::Call(call) => self.call(call, scope),
        };
        let is_tested = !scope.tested.is_empty() && scope.tested.contains(&self.sources.snippet(expr.span));
        if is_tested { ty.doubting(UNUSABLE) } else { ty }.made_at(expr.span)
    }

    /// An expression whose `user` takes only some kinds.
    pub(super) fn operand(&mut self, expr: &'a Expr, accepted: Kinds, user: &str, scope: &Scope<'a>) -> Ty {
        let ty = self.expr(expr, scope);
        self.demand(expr.span, &ty, accepted, user, scope)
    }

    pub(super) fn field(&mut self, holder: &Ty, key: &str, at: Span, scope: &Scope<'a>) -> Ty {
        // A mapping may ask after a field that only an earlier mapping might have set.
        let is_declared =
            holder.declared.is_some() || holder.object().is_some_and(|object| object.origin.is_some());
        if self.typed && holder.lacks(key) && (is_declared || !scope.guarded) {
            self.no_such_field(holder, key, at);
            return Ty::unknown();
        }
        holder.field(key)
    }

    fn variable(&mut self, name: &str, at: Span, scope: &Scope<'a>) -> Ty {
        let variables = &scope.slots[VARIABLES];
        if !variables.lacks(name) {
            return variables.member(name).without(Kinds::NOTHING);
        }
        if !scope.guarded {
            self.no_such_variable(variables, name, at);
        }
        Ty::unknown()
    }

    fn object(&mut self, entries: &'a [(Expr, Expr)], scope: &Scope<'a>) -> Ty {
        let mut object = Object::of([]);
        for (key, value) in entries {
            self.operand(key, Kinds::TEXT, "an object's key", scope);
            let mut value = self.expr(value, scope).replacing(Kinds::DELETED, Kinds::NOTHING);
            value.named_at = Some(key.span);
            if let Some(key) = key.as_str() {
                let field = object.fields.entry(key);
                *field = if value.may_be(Kinds::NOTHING) { value.join(field) } else { value };
            } else {
                object.rest =
                    std::mem::take(&mut object.rest).join(&value.without(Kinds::NOTHING).doubtful());
                object.sealed = false;
            }
        }
        // A computed key may be any of the others.
        let fields = object.fields.iter().map(|(key, field)| (key.clone(), field.clone().join(&object.rest)));
        Object { fields: fields.collect(), ..object }.into()
    }

    fn branches(
        &mut self,
        whole: &Expr,
        branches: &'a [(Expr, Expr)],
        otherwise: Option<&'a Expr>,
        scope: &Scope<'a>,
    ) -> Ty {
        let (taken, rest) =
            self.fork(branches, Kinds::BOOL.or(Kinds::NULL), scope.clone(), |checker, then, scope| {
                checker.branch(then, &scope)
            });
        let last = match otherwise {
            Some(last) => self.branch(last, &rest),
            None => fallen_through(whole, branches.len() == 1, &rest),
        };
        Ty::join_all(taken).join(&last)
    }

    fn branch(&mut self, then: &'a Expr, scope: &Scope<'a>) -> Ty {
        let ty = self.expr(then, scope);
        if scope.unreachable { Ty::default() } else { ty }
    }

    fn cases(
        &mut self,
        whole: &Expr,
        subject: Option<&'a Expr>,
        cases: &'a [(Pattern, Expr)],
        scope: &Scope<'a>,
    ) -> Ty {
        let place = subject.map_or(Some(scope.this.clone()), |subject| scope.place(subject));
        // Several conditions, or several values of something computed, may well leave no other case.
        let lists_values = cases.iter().all(|(pattern, _)| matches!(pattern, Pattern::Equals(_)));
        let has_gap = cases.len() == 1 || lists_values && place.is_some();
        let given = subject.map_or_else(|| scope.read(&scope.this), |subject| self.expr(subject, scope));
        let mut rest = scope.with_this(place, given.clone());
        let (mut result, mut bools) = (Ty::default(), [false; 2]);
        for (pattern, then) in cases {
            let mut taken = rest.clone();
            match pattern {
                Pattern::Any => return result.join(&self.branch(then, &rest)),
                Pattern::Condition(test) => {
                    self.expr(test, &rest);
                    self.assume(test, true, &mut taken);
                    self.assume(test, false, &mut rest);
                }
                Pattern::Equals(constant) => {
                    let constant_type = self.expr(constant, &rest);
                    self.check_comparable(&given, &constant_type, constant);
                    self.assume_case(subject, constant, true, &mut taken);
                    self.assume_case(subject, constant, false, &mut rest);
                    if let Some(&Literal::Bool(truth)) = constant.as_literal() {
                        bools[usize::from(truth)] = true;
                    }
                }
            }
            result = result.join(&self.branch(then, &taken));
        }
        if bools == [true; 2] {
            rest.refine(&rest.this.clone(), &|ty| ty.without(Kinds::BOOL));
        }
        result.join(&fallen_through(whole, has_gap, &rest))
    }

    pub(super) fn scoped(&mut self, target: &'a Expr, body: &'a Expr, scope: &Scope<'a>) -> Ty {
        let given = self.expr(target, scope);
        self.expr(body, &scope.with_this(scope.place(target), given))
    }

    /// `first | fallback`
    pub(super) fn coalesce(&mut self, first: &'a Expr, fallback: &'a Expr, scope: &Scope<'a>) -> Ty {
        let (tried, fallback) = (self.expr(first, &scope.guarded()), self.expr(fallback, scope));
        let never_fails = matches!(first.as_path().0.kind, ExprKind::This) && !tried.may_be(VACANT);
        if never_fails && self.typed { tried } else { tried.without(UNUSABLE).join(&fallback) }
    }
}

/// What an `if` or `match` gives when it takes no branch.
fn fallen_through(whole: &Expr, is_sure: bool, scope: &Scope) -> Ty {
    match (scope.unreachable, is_sure) {
        (true, _) => Ty::default(),
        (false, true) => Ty::of(Kinds::NOTHING).made_at(whole.span),
        (false, false) => Ty::any_of(Kinds::NOTHING),
    }
}

fn literal_type(literal: &Literal) -> Ty {
    match literal {
        Literal::Null => Ty::of(Kinds::NULL),
        Literal::Bool(_) => Ty::of(Kinds::BOOL),
        &Literal::Int(int) => Ty::integer((int.into(), int.into())),
        Literal::Float(_) => Ty::of(Kinds::FLOAT),
        Literal::String(text) => str::from_utf8(text).map_or(Ty::of(Kinds::STRING), Ty::word),
    }
}
