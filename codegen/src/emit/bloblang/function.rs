//! Compiles a list of statements to a Rust function.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::code;
use super::label::blamed;
use super::module::Module;
use super::scope::{Scope, This};
use crate::bloblang::ast::{Mapping, Statement, StatementKind, Target};
use crate::passes::shape;

/// How a function is called, which says what `root` starts as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A `mapping` step or a check: `root` starts unset.
    Mapping,
    /// `root` starts as the payload, and `this` sees what is written to it.
    Mutation,
    /// A component's setting: `root` starts as whatever it is applied onto.
    Setting,
    /// A named map, which is given `this` in place of `root`.
    Map,
    /// One array literal, whose items are joined as text. There is no `root` to read.
    Interpolation,
}

/// The state of one function while it is written.
pub struct Function<'f, 'e, 'c> {
    pub module: &'f mut Module<'e, 'c>,
    pub role: Role,
    pub maps: &'f [(&'f str, Ident)],
    pub variables: BTreeMap<&'f str, Ident>,
    /// The locals that stand for the fields of `root`, where its shape is known.
    fields: BTreeMap<Vec<&'f str>, Ident>,
}

/// Adds a mapping and its maps to the module, and gives the name of its function.
pub fn compile(module: &mut Module, stem: &str, mapping: &Mapping, role: Role) -> Ident {
    let names = mapping.maps.iter().map(|map| map.name.text.as_str());
    let maps: Vec<_> = names.map(|name| (name, module.local(&format!("map_{name}")))).collect();
    let name = module.local(stem);
    Function::new(module, role, &maps).write(&name, &mapping.statements);
    for (map, (_, name)) in mapping.maps.iter().zip(&maps) {
        Function::new(module, Role::Map, &maps).write(name, &map.statements);
    }
    name
}

impl<'f, 'e, 'c> Function<'f, 'e, 'c> {
    fn new(module: &'f mut Module<'e, 'c>, role: Role, maps: &'f [(&'f str, Ident)]) -> Self {
        Self { module, role, maps, variables: BTreeMap::new(), fields: BTreeMap::new() }
    }

    fn write(mut self, name: &Ident, statements: &'f [Statement]) {
        self.name_locals(statements);
        let (parameter, start, scope) = if self.role == Role::Map {
            let this = self.module.local("this");
            let scope = Scope::default().with_this(This::Local(this.clone())).moved();
            (quote!(#this), quote!(let mut root = Value::Nothing;), scope)
        } else {
            (quote!(mut root), quote!(), Scope::default())
        };
        let mut body = TokenStream::new();
        for statement in statements {
            // An error within an `if` statement is reported at the line of the `if`.
            let (line, statement) = (code::int(statement.line.into()), self.statement(statement, &scope));
            body.extend(quote!(cx.line(#line); #statement));
        }
        let locals = self.variables.values().chain(self.fields.values());
        let fields: Vec<_> = self.fields.iter().map(|(path, local)| (path.as_slice(), local)).collect();
        let result = if fields.is_empty() { quote!(root) } else { assemble(&quote!(assigned_root), &fields) };
        let function = quote! {
            fn #name<'a>(cx: &Frame<'a>, #parameter: Value<'a>) -> Result<Value<'a>> {
                let arena = cx.arena;
                #start
                #(let mut #locals = Value::Nothing;)*
                #body
                Ok(#result)
            }
        };
        self.module.item(function);
    }

    fn name_locals(&mut self, statements: &'f [Statement]) {
        for statement in statements {
            statement.walk_targets(&mut |target| {
                if let Target::Variable(name) = target {
                    self.variables.entry(&name.text).or_insert_with(|| self.module.local(&name.text));
                }
            });
        }
        if self.module.emitter.optimize && matches!(self.role, Role::Mapping | Role::Map) {
            for path in shape::fields(statements).unwrap_or_default() {
                let local = self.module.local(&format!("root_{}", path.join("_")));
                self.fields.insert(path, local);
            }
        }
    }

    fn statement(&mut self, statement: &'f Statement, scope: &Scope) -> TokenStream {
        match &statement.kind {
            StatementKind::Assign { value, .. } if self.role == Role::Interpolation => {
                let pieces = value.children().into_iter().map(|piece| self.expr(piece, scope).value());
                quote!(root = concatenate(arena, &[#(#pieces),*])?;)
            }
            StatementKind::Assign { target, value } => {
                let value = self.expr(value, scope).value();
                self.assignment(target, &value)
            }
            StatementKind::If { branches, otherwise } => {
                let mut tokens = TokenStream::new();
                for (test, body) in branches {
                    let test =
                        self.expr(test, scope).truth(|value| blamed(&quote!(strict_bool(#value)), test));
                    let body = body.iter().map(|statement| self.statement(statement, scope));
                    tokens.extend(quote!(if #test { #(#body)* } else));
                }
                let otherwise = otherwise.iter().map(|statement| self.statement(statement, scope));
                quote!(#tokens { #(#otherwise)* })
            }
        }
    }

    fn assignment(&self, target: &'f Target, value: &TokenStream) -> TokenStream {
        let to_local = |local: &Ident| quote!(#local = assign(#local, #value););
        match target {
            Target::Variable(name) => to_local(&self.variables[name.text.as_str()]),
            Target::Metadata(None) => quote!(cx.replace_metadata(#value)?;),
            Target::Metadata(Some(key)) => {
                let key = code::bytes(&key.text);
                quote!(cx.assign_metadata(#key, #value)?;)
            }
            Target::Root(path) => {
                let path: Vec<_> = path.iter().map(|name| name.text.as_str()).collect();
                let segments = code::segments(&path);
                match (self.fields.get(&path), self.role, path.is_empty()) {
                    (Some(local), ..) => to_local(local),
                    (_, Role::Mutation, true) => quote!(root = cx.replace_root(root, #value);),
                    (_, Role::Mutation, false) => quote!(root = cx.mutate_field(root, #segments, #value)?;),
                    (_, _, true) => quote!(root = assign(root, #value);),
                    (_, _, false) => quote!(root = assign_field(arena, root, #segments, #value)?;),
                }
            }
        }
    }
}

/// Builds an object from the locals that hold its fields, whose paths are sorted.
fn assemble(builder: &TokenStream, fields: &[(&[&str], &Ident)]) -> TokenStream {
    let entries = fields.chunk_by(|(left, _), (right, _)| left[0] == right[0]).map(|group| {
        let key = code::bytes(group[0].0[0]);
        let value = if let [([_], local)] = group {
            quote!(#local)
        } else {
            let below: Vec<_> = group.iter().map(|(path, local)| (&path[1..], *local)).collect();
            assemble(&quote!(assigned_object), &below)
        };
        quote!(Entry { key: #key, value: #value })
    });
    quote!(#builder(arena, &[#(#entries),*]))
}
