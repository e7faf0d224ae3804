//! Compiles expressions: paths, operators, branches and contexts.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::code::{self, Code};
use super::function::{Function, Role};
use super::label::{blame, blamed};
use super::literal;
use super::scope::{Scope, This};
use crate::bloblang::ast::{Expr, ExprKind, Operator, Pattern};

/// A longer path is one call, which bounds how deep the emitted code nests.
const MAX_STEPS: usize = 4;

impl Function<'_, '_, '_> {
    pub fn expr(&mut self, expr: &Expr, scope: &Scope) -> Code {
        match &expr.kind {
            ExprKind::Literal(literal) => Code::Value(literal::scalar(literal)),
            ExprKind::EnvString(template) => self.env_string(template),
            ExprKind::EnvLiteral(template) => self.env_literal(template),
            ExprKind::Array(items) => self.constant(expr).unwrap_or_else(|| self.array(items, scope)),
            ExprKind::Object(entries) => self.constant(expr).unwrap_or_else(|| self.object(entries, scope)),
            ExprKind::This => self.this(&[], scope),
            ExprKind::Root if self.role == Role::Interpolation => {
                Code::Fallible(quote!(throw(b"an interpolation has no `root`")))
            }
            ExprKind::Root => Code::Value(quote!(root)),
            ExprKind::Parameter(name) => {
                let local = scope.parameter(name);
                Code::Value(quote!(#local))
            }
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Metadata(key) => {
                let key = code::bytes(key.as_deref().unwrap_or_default());
                Code::Value(quote!(cx.new_metadata(#key)))
            }
            ExprKind::Field(..) => match expr.as_path() {
                (Expr { kind: ExprKind::This, .. }, path) => self.this(&path, scope),
                (base, path) => follow(self.expr(base, scope), &path),
            },
            ExprKind::Not(operand) => self.not(operand, scope),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right, scope),
            ExprKind::If { branches, otherwise } => self.branches(branches, otherwise.as_deref(), scope),
            ExprKind::Match { subject, cases } => self.cases(subject.as_deref(), cases, scope),
            ExprKind::Lambda(name, body) => self.lambda(&name.text, body, scope),
            ExprKind::Scoped(target, body) => self.scoped(target, body, scope),
            ExprKind::Call(call) if call.builtin.runtime.is_empty() => self.intrinsic(expr, call, scope),
            ExprKind::Call(call) => self.call(expr, call, scope),
        }
    }

    fn this(&self, path: &[&str], scope: &Scope) -> Code {
        match &scope.this {
            This::Local(local) => follow(Code::Value(quote!(#local)), path),
            This::Payload => self.payload(path),
            This::PayloadOrNull => {
                let read = self.payload(path).attempt();
                Code::Value(quote!(#read.unwrap_or(Value::Null)))
            }
        }
    }

    pub fn payload(&self, path: &[&str]) -> Code {
        let Some((slot, covered)) = self.module.selection.slot(path) else {
            return follow(Code::Fallible(quote!(cx.this())), path);
        };
        let (slot, segments) = (code::index(slot), code::segments(&path[..covered]));
        follow(Code::Fallible(quote!(cx.selected(#slot, #segments))), &path[covered..])
    }

    fn variable(&self, name: &str) -> Code {
        let value = self.variables.get(name).map_or_else(|| quote!(Value::Nothing), |local| quote!(#local));
        Code::Fallible(quote!(variable(#value, #name)))
    }

    pub fn not(&mut self, operand: &Expr, scope: &Scope) -> Code {
        let truth = self.expr(operand, scope).truth(|value| blamed(&quote!(strict_bool(#value)), operand));
        Code::Bool(quote!(!#truth))
    }

    fn binary(&mut self, whole: &Expr, operator: Operator, left: &Expr, right: &Expr, scope: &Scope) -> Code {
        let function = match operator {
            Operator::Coalesce => return self.coalesce(left, right, scope),
            Operator::And => return self.logical(left, &quote!(&&), right, scope),
            Operator::Or => return self.logical(left, &quote!(||), right, scope),
            Operator::Equal | Operator::NotEqual => quote!(Value::equals),
            Operator::Add => quote!(add),
            Operator::Subtract => quote!(subtract),
            Operator::Multiply => quote!(multiply),
            Operator::Divide => quote!(divide),
            Operator::Remainder => quote!(remainder),
            Operator::Less => quote!(less),
            Operator::LessOrEqual => quote!(less_or_equal),
            Operator::Greater => quote!(greater),
            Operator::GreaterOrEqual => quote!(greater_or_equal),
        };
        let (left, right) = (self.expr(left, scope).value(), self.expr(right, scope).value());
        let (plain, with_arena) = (quote!(#function(#left, #right)), quote!(#function(arena, #left, #right)));
        match operator {
            Operator::Equal => Code::Bool(plain),
            Operator::NotEqual => Code::Bool(quote!(!#plain)),
            Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => {
                Code::Bool(blamed(&with_arena, whole))
            }
            Operator::Add => Code::Fallible(blame(&with_arena, whole)),
            _ => Code::Fallible(blame(&plain, whole)),
        }
    }

    fn logical(&mut self, left: &Expr, operator: &TokenStream, right: &Expr, scope: &Scope) -> Code {
        let [left, right] = [left, right]
            .map(|side| self.expr(side, scope).truth(|value| blamed(&quote!(Value::as_bool(#value)), side)));
        Code::Bool(quote!((#left #operator #right)))
    }

    pub fn coalesce(&mut self, first: &Expr, fallback: &Expr, scope: &Scope) -> Code {
        let (first, fallback) = (self.expr(first, scope).attempt(), self.expr(fallback, scope).value());
        Code::Value(quote!(match usable(#first) { Some(value) => value, None => #fallback }))
    }

    fn branches(&mut self, branches: &[(Expr, Expr)], otherwise: Option<&Expr>, scope: &Scope) -> Code {
        let mut tokens = TokenStream::new();
        for (test, then) in branches {
            let test = self.expr(test, scope).truth(|value| blamed(&quote!(condition(#value)), test));
            let then = self.expr(then, scope).value();
            tokens.extend(quote!(if #test { #then } else));
        }
        let otherwise =
            otherwise.map_or_else(|| quote!(Value::Nothing), |last| self.expr(last, scope).value());
        Code::Value(quote!(#tokens { #otherwise }))
    }

    fn cases(&mut self, subject: Option<&Expr>, cases: &[(Pattern, Expr)], scope: &Scope) -> Code {
        let (binding, this) = match (subject, &scope.this) {
            (Some(subject), _) => {
                let (local, subject) = (self.module.local("subject"), self.expr(subject, scope).value());
                (quote!(let #local = #subject;), This::Local(local))
            }
            (None, This::Payload) => (quote!(), This::PayloadOrNull),
            (None, this) => (quote!(), this.clone()),
        };
        let scope = &scope.with_this(this);
        let mut tokens = TokenStream::new();
        let mut otherwise = quote!(Value::Nothing);
        for (pattern, then) in cases {
            let test = match pattern {
                Pattern::Any => {
                    otherwise = self.expr(then, scope).value();
                    break;
                }
                Pattern::Equals(constant) => {
                    let (subject, constant) =
                        (self.this(&[], scope).value(), self.expr(constant, scope).value());
                    quote!(Value::equals(#subject, #constant))
                }
                Pattern::Condition(test) => self.expr(test, scope).truth(|value| quote!(is_true(#value))),
            };
            let then = self.expr(then, scope).value();
            tokens.extend(quote!(if #test { #then } else));
        }
        Code::Value(quote!(#tokens { #otherwise })).after(&binding)
    }

    fn lambda(&mut self, name: &str, body: &Expr, scope: &Scope) -> Code {
        let (binding, local) = if let This::Local(local) = &scope.this {
            (quote!(), local.clone())
        } else {
            let (local, this) = (self.module.local(name), self.this(&[], scope).value());
            (quote!(let #local = #this;), local)
        };
        self.expr(body, &scope.with_parameter(name, local)).after(&binding)
    }

    pub fn scoped(&mut self, target: &Expr, body: &Expr, scope: &Scope) -> Code {
        let target = self.expr(target, scope).value();
        let (local, body) = self.query(body, scope);
        body.after(&quote!(let #local = #target;))
    }

    /// Compiles an expression that is given a context of its own, and names the local for that.
    pub fn query(&mut self, body: &Expr, scope: &Scope) -> (Ident, Code) {
        let local =
            self.module.local(if let ExprKind::Lambda(name, _) = &body.kind { &name.text } else { "this" });
        let body = self.expr(body, &scope.with_this(This::Local(local.clone())));
        (local, body)
    }
}

fn follow(base: Code, path: &[&str]) -> Code {
    if path.is_empty() {
        return base;
    }
    let base = base.value();
    // What follows a `*` is looked up in each item, so such a path can't be taken a step at a time.
    Code::Value(if path.contains(&"*") || path.len() > MAX_STEPS {
        let segments = code::segments(path);
        quote!(path::get(#base, #segments, arena))
    } else {
        path.iter().map(code::bytes).fold(base, |value, key| quote!(path::step(#value, #key, arena)))
    })
}
