//! Assignments and `if` statements.

use super::Checker;
use super::scope::{KEPT, PAYLOAD, ROOT, Scope, VARIABLES};
use crate::bloblang::MAX_SEGMENTS;
use crate::bloblang::ast::{Expr, ExprKind, Name, Statement, StatementKind, Target};
use crate::bloblang::library::Kinds;
use crate::typing::ty::{NO_VALUE, Ty, UNUSABLE, VACANT};

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement], scope: Scope<'a>) -> Scope<'a> {
        statements.iter().fold(scope, |scope, statement| match &statement.kind {
            StatementKind::Assign { target, value } => self.assignment(target, value, scope),
            StatementKind::If { branches, otherwise } => {
                let (taken, rest) = self.fork(branches, Kinds::BOOL, scope, |checker, body, scope| {
                    checker.statements(body, scope)
                });
                taken.into_iter().fold(self.statements(otherwise, rest), Scope::merge)
            }
        })
    }

    /// Follows each branch where its test holds and those before it don't. Also gives the scope where none does.
    pub(super) fn fork<B, T>(
        &mut self,
        branches: &'a [(Expr, B)],
        accepted: Kinds,
        mut scope: Scope<'a>,
        mut follow: impl FnMut(&mut Self, &'a B, Scope<'a>) -> T,
    ) -> (Vec<T>, Scope<'a>) {
        // Bloblang may take null for false, but a declared optional needs a fallback or a test.
        let accepted = if self.typed { Kinds::BOOL } else { accepted };
        let mut results = Vec::new();
        for (test, body) in branches {
            self.operand(test, accepted, "a condition", &scope);
            let taken = self.assuming(test, true, &scope);
            results.push(follow(self, body, taken));
            self.assume(test, false, &mut scope);
        }
        (results, scope)
    }

    fn assignment(&mut self, target: &'a Target, value: &'a Expr, mut scope: Scope<'a>) -> Scope<'a> {
        // What such a guard rules out stays ruled out after it.
        if let ExprKind::If { branches, otherwise } = &value.kind
            && branches.iter().map(|(_, then)| then).chain(otherwise.as_deref()).any(ends_message)
        {
            let (taken, rest) =
                self.fork(branches, Kinds::BOOL.or(Kinds::NULL), scope, |checker, then, scope| {
                    checker.assignment(target, then, scope)
                });
            let rest = otherwise.iter().fold(rest, |rest, last| self.assignment(target, last, rest));
            return taken.into_iter().fold(rest, Scope::merge);
        }
        let ty = self.expr(value, &scope);
        scope.unreachable |= ty.is_never();
        match target {
            Target::Metadata(Some(_)) => {}
            Target::Metadata(None) => {
                self.demand(value.span, &ty, Kinds::OBJECT.or(NO_VALUE), "`meta`", &scope);
            }
            Target::Variable(name) => {
                self.definitions.set(&name.text, value);
                scope.slots[VARIABLES].assign(std::slice::from_ref(name), &ty);
            }
            Target::Root(path) if path.is_empty() => {
                scope.slots[ROOT] = ty.clone().without(Kinds::NOTHING).or_unchanged(&ty, &scope.slots[ROOT]);
            }
            Target::Root(path) => self.assign_field(path, &ty, &mut scope),
        }
        if !scope.slots[ROOT].may_be(Kinds::NOTHING) {
            scope.slots[KEPT] = Ty::default();
        }
        scope
    }

    fn assign_field(&mut self, path: &[Name], value: &Ty, scope: &mut Scope<'a>) {
        let assign = |ty: &mut Ty| match path.len() {
            ..=MAX_SEGMENTS if !ty.is_never() => ty.assign(path, value),
            ..=MAX_SEGMENTS => {}
            _ => *ty = Ty::unknown(),
        };
        let mut root = std::mem::take(&mut scope.slots[ROOT]);
        if scope.in_place && root.may_be(Kinds::NOTHING) {
            let unset = root.clone().only(Kinds::NOTHING);
            root = root.without(Kinds::NOTHING);
            if root.is_never() {
                self.check_parents(&scope.slots[PAYLOAD], path, value);
                assign(&mut scope.slots[PAYLOAD]);
            } else {
                scope.slots[PAYLOAD] = Ty::unknown();
            }
            assign(&mut scope.slots[KEPT]);
            assign(&mut root);
            scope.slots[ROOT] = root.join(&unset);
            return;
        }
        self.check_parents(&root, path, value);
        // Even a deletion makes an object of `root` itself.
        if value.may_be(Kinds::DELETED) && !value.may_be(Kinds::NOTHING) && root.may_be(VACANT) {
            root = root.without(VACANT).join(&Ty::record([]));
        }
        assign(&mut root);
        scope.slots[ROOT] = root;
    }

    /// Reports a field that is set in something that can't hold one.
    fn check_parents(&mut self, root: &Ty, path: &[Name], value: &Ty) {
        let mut parent = root.clone();
        for name in path.iter().take(MAX_SEGMENTS).filter(|_| value.may_be(Kinds::ANY)) {
            if !parent.is_never() && !parent.may_be(Kinds::CONTAINER.or(UNUSABLE)) {
                return self.cannot_hold_field(name, &parent);
            }
            parent = parent.field(&name.text);
        }
    }
}

fn ends_message(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if matches!(call.builtin.name, "throw" | "deleted"))
}
