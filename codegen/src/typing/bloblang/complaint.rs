//! What is said of a faulty expression.

use super::Checker;
use super::scope::Scope;
use crate::bloblang::ast::{Expr, Name};
use crate::bloblang::library::Kinds;
use crate::diagnostic::{Diagnostic, MOST_SHOWN, Severity};
use crate::source::Span;
use crate::typing::advice::{self, declared_at, quoted};
use crate::typing::ty::{Object, Ty, UNUSABLE, kind_names};

impl<'a> Checker<'a> {
    /// The part of `ty` that its `user` accepts. After a complaint it is unknown, so that there is no second.
    pub(super) fn demand(&mut self, at: Span, ty: &Ty, accepted: Kinds, user: &str, scope: &Scope<'a>) -> Ty {
        let Some(wrong) = ty.offending(accepted) else { return ty.clone().only(accepted) };
        let is_certain = !ty.may_be(accepted);
        if !self.objects(is_certain && !(scope.guarded && ty.is_within(UNUSABLE)), scope) {
            return if is_certain { Ty::unknown() } else { ty.clone().only(accepted) };
        }
        let (shown, wanted) = (quoted(self.sources, at), kind_names(accepted));
        let error = if wrong.without(UNUSABLE) == Kinds::NONE && !is_certain {
            let wanted = kind_names(accepted.and(ty.kinds()));
            let error = Diagnostic::error(at, format!("{shown} may be null, but {user} needs {wanted}"));
            advice::optional(error.label(format!("this is `{ty}`")), self.sources, at, ty)
        } else {
            let error = Diagnostic::error(at, format!("{user} needs {wanted}, but {shown} is `{ty}`"));
            advice::conversion(declared_at(error.label(format!("this is `{ty}`")), ty), ty, accepted)
        };
        self.complain(error);
        Ty::unknown()
    }

    /// Whether to report a failure that is certain, or else is the lot of some messages.
    pub(super) fn objects(&self, is_certain: bool, scope: &Scope<'a>) -> bool {
        let is_fault = if self.typed { is_certain || !scope.guarded } else { is_certain && !scope.guarded };
        is_fault && !scope.unreachable
    }

    /// Each place is reported once, however many types a map is applied to.
    fn would_report(&self, at: Span) -> bool {
        !self.quiet && self.diagnostics.len() < MOST_SHOWN && !self.blamed.contains(&at)
    }

    pub(super) fn complain(&mut self, error: Diagnostic) {
        if let Some(at) = error.span.filter(|&at| self.would_report(at)) {
            self.blamed.insert(at);
            let severity = if self.typed { Severity::Error } else { Severity::Warning };
            self.diagnostics.push(Diagnostic { severity, ..error });
        }
    }

    pub(super) fn no_such_field(&mut self, holder: &Ty, key: &str, at: Span) {
        if !self.would_report(at) {
            return;
        }
        let holder = &holder.clone().without(UNUSABLE);
        let error = Diagnostic::error(at, format!("`{holder}` has no field `{key}`"));
        let error = match holder.object() {
            Some(object) if let Some(gone) = object.fields.get(key).and_then(|field| field.named_at) => {
                Diagnostic::error(at, format!("the field `{key}` is no longer there"))
                    .also(gone, "it is removed here")
                    .help("read it before it is removed")
            }
            Some(object @ Object { origin: Some(origin), .. }) => {
                let error = Diagnostic::error(at, format!("`{}` has no field `{key}`", origin.name));
                let error = error.also(origin.span, format!("`{}` is declared here", origin.name));
                advice::among(error, key, object.keys(), "or declare the field")
            }
            Some(object) => {
                let error = Diagnostic::error(at, format!("this object has no field `{key}`"));
                let made = object.fields.values().filter_map(|field| field.named_at).min();
                let error =
                    made.into_iter().fold(error, |error, made| error.also(made, "its fields are set here"));
                advice::among(error, key, object.keys(), "or set the field")
            }
            None if holder.may_be(Kinds::ARRAY) => declared_at(error, holder).help(format!(
                "read it from each item, with `.map_each(item -> item.{key})`, or from one: `.index(0).{key}`"
            )),
            None if holder.may_be(Kinds::TEXT) => declared_at(error, holder).help(format!(
                "a method needs parentheses, as in `.{key}()`; text that holds JSON needs `.parse_json()`"
            )),
            None => declared_at(error, holder).help(format!("a method needs parentheses, as in `.{key}()`")),
        };
        self.complain(error);
    }

    pub(super) fn no_such_variable(&mut self, variables: &Ty, name: &str, at: Span) {
        if !self.would_report(at) {
            return;
        }
        let error = Diagnostic::error(at, format!("the variable `{name}` is not set"));
        let known = variables.object().into_iter().flat_map(Object::keys);
        self.complain(error.suggest(name, known).help(format!("set it first, with `let {name} = ...`")));
    }

    pub(super) fn cannot_hold_field(&mut self, name: &Name, parent: &Ty) {
        let error =
            Diagnostic::error(name.span, format!("the field `{}` can't be set in `{parent}`", name.text));
        self.complain(
            declared_at(error, parent).help("only an object has fields; replace the value with `{}` first"),
        );
    }

    pub(super) fn wrong_items(&mut self, method: &str, at: Span, list: &Ty, accepted: Kinds, wrong: Kinds) {
        let (shown, wanted) = (quoted(self.sources, at), kind_names(accepted));
        let error = Diagnostic::error(
            at,
            format!("`{method}` needs each item to be {wanted}, but {shown} is `{list}`"),
        );
        let help = match (wrong.without(UNUSABLE), accepted) {
            (Kinds::NONE, _) => "leave out the nulls first, with `.filter(item -> item != null)`",
            (_, Kinds::TEXT) => "convert them first, with `.map_each(item -> item.string())`",
            _ => "pick a value from each first, with `.map_each(item -> ...)`",
        };
        self.complain(declared_at(error, list).help(help));
    }

    pub(super) fn mixed_operands(
        &mut self,
        operator: &str,
        (left, one): (&Expr, &Ty),
        (right, other): (&Expr, &Ty),
    ) {
        let (first, second) = (quoted(self.sources, left.span), quoted(self.sources, right.span));
        let message = format!(
            "{operator} needs two numbers or two strings, but {first} is `{one}` and {second} is `{other}`"
        );
        let error =
            declared_at(declared_at(Diagnostic::error(left.span.to(right.span), message), one), other);
        self.complain(error.help("convert one side, with `.string()` or `.number()`"));
    }

    pub(super) fn never_equal(&mut self, one: &Ty, other: &Ty, at: &Expr) {
        let shown = quoted(self.sources, at.span);
        let error = Diagnostic::error(at.span, format!("{shown} is `{other}`, so it never equals `{one}`"));
        self.complain(advice::conversion(declared_at(declared_at(error, one), other), other, one.kinds()));
    }
}
