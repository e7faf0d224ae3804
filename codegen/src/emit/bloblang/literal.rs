//! Literals: scalars, arrays, objects, and those that `${VAR}` fixes at the start.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::code::{self, Code};
use super::function::Function;
use super::scope::Scope;
use crate::bloblang::ast::{Expr, ExprKind, Literal};
use crate::env::Template;

pub fn scalar(literal: &Literal) -> TokenStream {
    let (variant, inner) = match literal {
        Literal::Null => return quote!(Value::Null),
        Literal::Bool(truth) => (quote!(Bool), quote!(#truth)),
        Literal::Int(int) => (quote!(Int), code::int(*int)),
        Literal::Float(float) => (quote!(Float), code::float(*float)),
        Literal::String(text) => (quote!(String), code::bytes(text)),
    };
    quote!(Value::#variant(#inner))
}

pub fn string(expr: &Expr) -> Option<&[u8]> {
    if let Literal::String(text) = expr.as_literal()? { Some(text) } else { None }
}

/// A constant expression for a value that is known at build time.
fn constant(expr: &Expr) -> Option<TokenStream> {
    match &expr.kind {
        ExprKind::Literal(literal) => Some(scalar(literal)),
        ExprKind::Array(items) => {
            let items = items.iter().map(constant).collect::<Option<Vec<_>>>()?;
            Some(quote!(Value::Array(&[#(#items),*])))
        }
        ExprKind::Object(entries) => {
            let mut sorted = BTreeMap::new();
            for (key, value) in entries {
                sorted.insert(string(key)?, constant(value)?);
            }
            let entries = sorted.iter().map(|(key, value)| entry(&code::bytes(key), value));
            Some(quote!(Value::Object(&[#(#entries),*])))
        }
        _ => None,
    }
}

fn entry(key: &TokenStream, value: &TokenStream) -> TokenStream {
    quote!(Entry { key: #key, value: #value })
}

impl Function<'_, '_, '_> {
    /// An array or object that needs no work for each message.
    pub fn constant(&mut self, expr: &Expr) -> Option<Code> {
        let value = constant(expr).filter(|_| self.module.emitter.optimize)?;
        let name = self.module.declare_static("CONSTANT", &quote!(Value), &value);
        Some(Code::Value(quote!(#name)))
    }

    pub fn array(&mut self, items: &[Expr], scope: &Scope) -> Code {
        let items = items.iter().map(|item| self.expr(item, scope).value());
        Code::Value(quote!(array(arena, &[#(#items),*])))
    }

    pub fn object(&mut self, entries: &[(Expr, Expr)], scope: &Scope) -> Code {
        let keys: BTreeMap<_, _> =
            entries.iter().enumerate().filter_map(|(index, (key, _))| Some((string(key)?, index))).collect();
        if self.module.emitter.optimize && keys.len() == entries.len() {
            return self.sorted_object(entries, &keys, scope);
        }
        let entries = entries.iter().map(|(key, value)| {
            let key = string(key).map(code::bytes).unwrap_or_else(|| {
                let key = self.expr(key, scope).value();
                quote!(object_key(#key)?)
            });
            entry(&key, &self.expr(value, scope).value())
        });
        Code::Value(quote!(object(arena, &[#(#entries),*])))
    }

    /// Values are still worked out in the order that they are written: the first failure wins.
    fn sorted_object(
        &mut self,
        entries: &[(Expr, Expr)],
        keys: &BTreeMap<&[u8], usize>,
        scope: &Scope,
    ) -> Code {
        let mut bindings = TokenStream::new();
        let mut locals = Vec::new();
        for (key, value) in entries {
            let local = self.module.local(&String::from_utf8_lossy(string(key).unwrap_or_default()));
            let value = self.expr(value, scope).value();
            bindings.extend(quote!(let #local = #value;));
            locals.push(quote!(#local));
        }
        let entries = keys.iter().map(|(key, index)| entry(&code::bytes(key), &locals[*index]));
        Code::Value(quote!(sorted_object(arena, &[#(#entries),*]))).after(&bindings)
    }

    pub fn env_string(&mut self, template: &Template) -> Code {
        let text = self.module.emitter.template(template);
        self.fixed(&quote!(fix_string(#text?)))
    }

    pub fn env_literal(&mut self, template: &Template) -> Code {
        let source: String = template.variables().map(|variable| format!("${{{}}}", variable.name)).collect();
        let text = self.module.emitter.template(template);
        self.fixed(&quote!(fix_literal(#text?, #source)?))
    }

    fn fixed(&mut self, fix: &TokenStream) -> Code {
        let name = self.module.declare_static("FIXED", &quote!(Fixed), &quote!(Fixed::new()));
        let module = &self.module.name;
        self.module.emitter.at_start(quote!(#module::#name.#fix;));
        Code::Value(quote!(#name.get()))
    }
}
