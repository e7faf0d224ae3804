//! Emits components: each setting as its described Rust type, then a call of `build`.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Emitter, identifier, list, operations, optional};
use crate::components::{Field, Presence, Type};
use crate::graph::chain::Site;
use crate::graph::{Node, Setting, Value};

/// An expression, which may use `?` and `resources`, for the boxed component.
pub fn component(emitter: &mut Emitter, node: &Node) -> TokenStream {
    let module = node.component.runtime;
    let settings =
        setting(emitter, &node.settings, node.component.settings, Place { module, path: &node.path });
    node.features.iter().for_each(|feature| emitter.feature(feature));
    let runtime = emitter.runtime(module);
    let built = operations::metered(emitter, node, &quote!(#runtime::build), &settings);
    if node.processors.is_empty() {
        return built;
    }
    let (kind, processors) =
        (format_ident!("{}", node.component.kind.name()), processors(emitter, &node.processors));
    quote!(pipesmith::pipeline::#kind::processed(#built, #processors))
}

pub fn site(Site { name, label, path }: &Site) -> TokenStream {
    quote!(pipesmith::core::Site { name: #name, label: #label, path: #path })
}

/// An expression of type `Processors`. Each list is a function, which keeps rustc's work linear.
pub fn processors(emitter: &mut Emitter, nodes: &[Node]) -> TokenStream {
    let Some(first) = nodes.first() else { return quote!(pipesmith::pipeline::Processors::new(Vec::new())) };
    let name = emitter.name("processors", first.span);
    let built = list(nodes.iter().map(|node| component(emitter, node)));
    emitter.item(quote! {
        #[allow(unused_variables)]
        fn #name(
            resources: &pipesmith::pipeline::Resources,
        ) -> pipesmith::core::Result<pipesmith::pipeline::Processors> {
            let list = #built;
            Ok(pipesmith::pipeline::Processors::new(list))
        }
    });
    quote!(#name(resources)?)
}

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// Where the structs of these settings are declared.
    pub module: &'a str,
    /// For errors when the executable starts.
    pub path: &'a str,
}

pub(super) fn setting(emitter: &mut Emitter, setting: &Setting, ty: Type, place: Place) -> TokenStream {
    let path = place.path;
    match (&setting.value, ty) {
        (Value::Absent, _) => quote!(()),
        (Value::Bool(bool), _) => quote!(#bool),
        (Value::Int(int), _) => Literal::i64_unsuffixed(*int).into_token_stream(),
        (Value::Float(float), _) => Literal::f64_unsuffixed(*float).into_token_stream(),
        (Value::Duration(duration), _) => {
            let nanos = Literal::u128_unsuffixed(duration.as_nanos());
            quote!(::std::time::Duration::from_nanos(#nanos))
        }
        (Value::Text(label), Type::Resource(kind)) => {
            let (lookup, label) = (format_ident!("{}", kind.name()), label.as_str());
            quote!(resources.#lookup(#label)?)
        }
        (Value::Text(text), _) => {
            let text = text.as_str();
            match ty {
                Type::Choice(_) => quote!(pipesmith::host::setting::choice(#text, #path)?),
                _ => quote!(String::from(#text)),
            }
        }
        (Value::Variable(template), Type::String) => emitter.string(template),
        (Value::Variable(template), _) => {
            let text = emitter.string(template);
            parsed(quote!(&#text), ty, path)
        }
        (Value::Interpolation(interpolation), _) => super::bloblang::interpolation(emitter, interpolation),
        (Value::Mapping(mapping), _) => super::bloblang::mapping(emitter, mapping),
        (Value::Chain(chain), _) => super::bloblang::chain(emitter, chain),
        (Value::Component(node), _) => component(emitter, node),
        (Value::Processors(nodes), _) => processors(emitter, nodes),
        (Value::Rust(function), _) => super::rust::processor(emitter, function, setting.span),
        (Value::Schema(ty), _) => {
            let schema = super::schema::schema(emitter, ty, &[], setting.span);
            quote!(&#schema)
        }
        (Value::Code(code), _) => code.clone(),
        (Value::List(items), Type::List(item_type)) => {
            list(items.iter().map(|item| self::setting(emitter, item, *item_type, place)))
        }
        (Value::Map(entries), Type::Map(value_type)) => {
            let entries = entries.iter().map(|(key, value)| {
                let key = emitter.string(key);
                let value = self::setting(emitter, value, *value_type, place);
                quote!((#key, #value))
            });
            list(entries)
        }
        (Value::Object(_), Type::Object("", _)) => quote!(()),
        (Value::Object(_), Type::Object(name, fields)) => object(emitter, setting, name, fields, place),
        (value, ty) => unreachable!("{path} is described as {ty:?} but holds {value:?}"),
    }
}

fn object(
    emitter: &mut Emitter,
    object: &Setting,
    name: &str,
    fields: &[Field],
    place: Place,
) -> TokenStream {
    let (module, name) = name.rsplit_once("::").unwrap_or((place.module, name));
    let ty = emitter.runtime(&format!("{module}::{name}"));
    let emitted = fields.iter().filter(|field| !field.compile_time && !matches!(field.ty, Type::Refused(_)));
    let fields = emitted.map(|field| {
        let path = if place.path.is_empty() {
            field.name.to_owned()
        } else {
            format!("{}.{}", place.path, field.name)
        };
        let (name, value) = (identifier(field.name), object.field(field.name));
        let value = self::field(emitter, value, field, Place { module, path: &path });
        quote!(#name: #value)
    });
    quote!(#ty { #(#fields),* })
}

/// An optional field whose variable is empty at the start is `None`, as it is when written empty.
fn field(emitter: &mut Emitter, value: &Setting, field: &Field, place: Place) -> TokenStream {
    match (field.presence, &value.value) {
        (Presence::Optional, Value::Variable(template)) if !matches!(field.ty, Type::String) => {
            let (text, parsed) = (emitter.template(template), parsed(quote!(text), field.ty, place.path));
            quote!(match #text?.as_str() { "" => None, text => Some(#parsed) })
        }
        (Presence::Optional, _) => {
            optional((!value.is_absent()).then(|| setting(emitter, value, field.ty, place)))
        }
        _ => setting(emitter, value, field.ty, place),
    }
}

/// Reads text that is known only when the executable starts.
fn parsed(text: TokenStream, ty: Type, path: &str) -> TokenStream {
    let parser = match ty {
        Type::Bool => quote!(bool),
        Type::Int => quote!(int),
        Type::Count => quote!(count),
        Type::Float => quote!(float),
        Type::Duration => quote!(duration),
        Type::Choice(_) => quote!(choice),
        other => unreachable!("{path} is described as {other:?}, which takes no variable"),
    };
    quote!(pipesmith::host::setting::#parser(#text, #path)?)
}
