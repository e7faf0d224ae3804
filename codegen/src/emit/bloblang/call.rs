//! Calls a function or method of the runtime, as its description says.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::code::{self, Code};
use super::function::Function;
use super::label::{blame, blamed};
use super::scope::Scope;
use crate::bloblang::ast::{Call, Expr, ExprKind, Literal};
use crate::bloblang::library::{Given, Parameter, Passed, Presence, Preset};
use crate::emit::optional;

impl Function<'_, '_, '_> {
    pub fn call(&mut self, whole: &Expr, call: &Call, scope: &Scope) -> Code {
        let builtin = call.builtin;
        let mut bindings = TokenStream::new();
        let arguments = self.arguments(whole, call, scope, &mut bindings);
        let state = builtin.state.map(|ty| {
            let ty = self.module.emitter.runtime(ty);
            let name = self.module.declare_static(
                "STATE",
                &quote!(LazyLock<#ty>),
                &quote!(LazyLock::new(#ty::default)),
            );
            quote!(&#name,)
        });
        let target = call.target.as_ref().map(|target| {
            let target = self.expr(target, scope);
            if call.has_default() {
                let attempt = target.attempt();
                quote!(#attempt.unwrap_or(Value::Null),)
            } else {
                let value = target.value();
                quote!(#value,)
            }
        });
        let function = self.module.emitter.runtime(builtin.runtime);
        let called = quote!(#function(arena, #state #target #(#arguments),*));
        Code::Fallible(blame(&called, whole)).after(&bindings)
    }

    /// One Rust argument for each parameter. Those that take work are added to `bindings`, since
    /// Bloblang works out a method's arguments before its target.
    pub fn arguments(
        &mut self,
        whole: &Expr,
        call: &Call,
        scope: &Scope,
        bindings: &mut TokenStream,
    ) -> Vec<TokenStream> {
        let parameters = call.builtin.parameters;
        if let [parameter @ Parameter { presence: Presence::Variadic, .. }] = parameters {
            let values: Vec<_> =
                call.arguments.iter().flatten().map(|item| self.expr(item, scope).value()).collect();
            let local = self.module.local(parameter.name);
            bindings.extend(quote!(let #local = [#(#values),*];));
            return vec![quote!(&#local)];
        }
        let pairs = parameters.iter().zip(&call.arguments);
        let arguments = pairs.map(|(parameter, given)| {
            let preset = preset(parameter, whole);
            let given = given.as_ref().or(preset.as_ref());
            let argument = given.map(|given| self.argument(whole, parameter, given, scope, bindings));
            match parameter.presence {
                Presence::Optional => optional(argument),
                _ => argument.into_token_stream(),
            }
        });
        arguments.collect()
    }

    fn argument(
        &mut self,
        whole: &Expr,
        parameter: &Parameter,
        given: &Expr,
        scope: &Scope,
        bindings: &mut TokenStream,
    ) -> TokenStream {
        let conversion = match (parameter.passed, given.as_literal()) {
            (Passed::Query(context), _) => return self.closure(context, given, scope),
            (Passed::Prepared(ty), _) => return self.prepared(whole, ty, given, scope, bindings),
            (Passed::Any, Some(_)) => return self.expr(given, scope).value(),
            (Passed::String, Some(Literal::String(text))) => return code::bytes(text),
            (Passed::Int, Some(Literal::Int(int))) => return code::int(*int),
            (Passed::Float, Some(Literal::Float(float))) => return code::float(*float),
            (Passed::Bool, Some(Literal::Bool(truth))) => return quote!(#truth),
            (Passed::Any, None) => None,
            (Passed::String, _) => Some(quote!(as_text)),
            (Passed::Int, _) => Some(quote!(as_int)),
            (Passed::Float, _) => Some(quote!(as_float)),
            (Passed::Bool, _) => Some(quote!(as_bool)),
            (Passed::Array, _) => Some(quote!(as_array)),
        };
        let mut value = self.expr(given, scope).value();
        if let Some(conversion) = conversion {
            value = blamed(&quote!(Value::#conversion(#value)), given);
        }
        let local = self.module.local(parameter.name);
        bindings.extend(quote!(let #local = #value;));
        quote!(#local)
    }

    fn closure(&mut self, context: Given, body: &Expr, scope: &Scope) -> TokenStream {
        let (parameter, body) = if context == Given::Unchanged {
            (quote!(_), self.expr(body, scope))
        } else {
            let (local, body) = self.query(body, scope);
            (quote!(#local), body)
        };
        let body = body.result();
        quote!(&mut |#parameter| { arena.check()?; #body })
    }

    fn prepared(
        &mut self,
        whole: &Expr,
        ty: &str,
        given: &Expr,
        scope: &Scope,
        bindings: &mut TokenStream,
    ) -> TokenStream {
        let ty = self.module.emitter.runtime(ty);
        let source = super::literal::string(given).map(code::bytes).unwrap_or_else(|| {
            let value = self.expr(given, scope).value();
            blamed(&quote!(Value::as_text(#value)), given)
        });
        let local = self.module.local("prepared");
        let (prepare, reference) = if given.is_fixed() {
            let name =
                self.module.declare_static("PREPARED", &quote!(Prepared<#ty>), &quote!(Prepared::new()));
            (quote!(#name.get(#source, #ty::prepare)), quote!(#local))
        } else {
            (quote!(#ty::prepare(#source)), quote!(&#local))
        };
        let prepared = blamed(&prepare, whole);
        bindings.extend(quote!(let #local = #prepared;));
        reference
    }
}

/// A parameter's default, as if it had been written in the call.
fn preset(parameter: &Parameter, call: &Expr) -> Option<Expr> {
    let Presence::Default(preset) = parameter.presence else { return None };
    let literal = match preset {
        Preset::Bool(truth) => Literal::Bool(truth),
        Preset::Int(int) => Literal::Int(int),
        Preset::String(text) => Literal::String(text.into()),
    };
    Some(Expr { span: call.span, kind: ExprKind::Literal(literal) })
}
