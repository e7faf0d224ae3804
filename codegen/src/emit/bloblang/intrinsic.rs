//! The functions and methods that have no runtime function of the usual form.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::code::Code;
use super::function::Function;
use super::literal;
use super::scope::Scope;
use crate::bloblang::ast::{Call, Expr};

impl Function<'_, '_, '_> {
    pub fn intrinsic(&mut self, whole: &Expr, call: &Call, scope: &Scope) -> Code {
        let name = call.builtin.name;
        match (name, &call.target, call.arguments.as_slice()) {
            ("catch", Some(target), [Some(fallback)]) => self.catch(target, fallback, scope),
            ("or", Some(target), [Some(fallback)]) => self.coalesce(target, fallback, scope),
            ("map", Some(target), [Some(query)]) => self.scoped(target, query, scope),
            ("not", Some(target), _) => self.not(target, scope),
            _ => {
                let mut bindings = TokenStream::new();
                let arguments = self.arguments(whole, call, scope, &mut bindings);
                match &call.target {
                    Some(target) => self.method(call, target, &arguments, scope),
                    None => self.function(call, &arguments, scope),
                }
                .after(&bindings)
            }
        }
    }

    fn catch(&mut self, target: &Expr, fallback: &Expr, scope: &Scope) -> Code {
        let attempt = self.expr(target, scope).attempt();
        let recovery = if fallback.is_fixed() {
            self.expr(fallback, scope)
        } else {
            let (text, fallback) = self.query(fallback, scope);
            fallback.after(&quote!(let #text = cx.error_text(&error);))
        };
        let recovery = recovery.value();
        Code::Value(quote!(match #attempt { Ok(value) => value, Err(error) => #recovery }))
    }

    fn method(&mut self, call: &Call, target: &Expr, arguments: &[TokenStream], scope: &Scope) -> Code {
        Code::Fallible(match call.builtin.name {
            "apply" => self.apply(call, target, arguments, scope),
            "from" => {
                let query = self.expr(target, &scope.moved()).result();
                quote!(cx.seen_from(#(#arguments)*, &mut || #query))
            }
            "from_all" => {
                let query = self.expr(target, &scope.moved()).result();
                quote!(cx.seen_from_all(&mut || #query))
            }
            other => unreachable!("the method `{other}` is described without a runtime function"),
        })
    }

    fn apply(&mut self, call: &Call, target: &Expr, arguments: &[TokenStream], scope: &Scope) -> TokenStream {
        let this = self.expr(target, scope).value();
        let wanted = call.arguments.iter().flatten().find_map(literal::string);
        if let Some((name, function)) = self.maps.iter().find(|(name, _)| Some(name.as_bytes()) == wanted) {
            return quote!(cx.apply(#name, #function, #this));
        }
        let maps = self.maps.iter().map(|(name, function)| quote!((#name, #function as Map)));
        quote!(cx.apply_named(#(#arguments)*, &[#(#maps),*], #this))
    }

    fn function(&self, call: &Call, arguments: &[TokenStream], scope: &Scope) -> Code {
        if let Some(path) = call.json_path().filter(|_| !scope.may_have_moved) {
            let value = self.payload(&path).value();
            return Code::Fallible(quote!(cx.json_result(#value)));
        }
        let function = format_ident!("{}", call.builtin.name);
        match call.builtin.name {
            "deleted" => Code::Value(quote!(Value::Deleted)),
            "nothing" => Code::Value(quote!(Value::Nothing)),
            "tracing_id" => Code::Value(quote!(Value::String(&[b'0'; 32]))),
            "tracing_span" => Code::Value(quote!(Value::Object(&[]))),
            "throw" => Code::Fallible(quote!(throw(#(#arguments)*))),
            "var" => {
                let variables = self.variables.iter().map(|(name, local)| quote!((#name, #local)));
                Code::Fallible(quote!(variable_named(&[#(#variables),*], #(#arguments)*)))
            }
            "content" | "json" | "meta" | "root_meta" => Code::Fallible(quote!(cx.#function(#(#arguments)*))),
            // The rest are methods of the frame that cannot fail.
            _ => Code::Value(quote!(cx.#function(#(#arguments)*))),
        }
    }
}
