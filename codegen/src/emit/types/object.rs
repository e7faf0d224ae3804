//! Implements `Record` for a declared object.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{ident, json_string, member_ident};
use crate::types::{Declaration, Member, Shape, Type};

/// Past either of these, a nested object is decoded whole, which bounds the emitted code.
const MAX_SLOTS: usize = 64;
const MAX_DEPTH: usize = 4;

pub(super) fn record(declaration: &Declaration, properties: &[Member], optimize: bool) -> TokenStream {
    let (name, yaml_name) = (ident(declaration), &declaration.name);
    let fields: Vec<_> = properties.iter().map(member_ident).collect();
    let names = properties.iter().map(|Member { read, .. }| quote!(&[#(#read),*]));
    let first_names = properties.iter().map(|property| &property.read[0]);
    let prefixes = properties.iter().enumerate().map(|(index, property)| {
        format!("{}{}:", if index == 0 { '{' } else { ',' }, json_string(&property.written))
    });
    let ending = Literal::byte_string(if properties.is_empty() { b"{}" } else { b"}" });
    let read_json = (optimize && is_selectable(properties)).then(|| read_json(declaration, properties));
    quote! {
        impl records::Record for #name {
            fn from_value(value: records::Value<'_>) -> records::Fit<Self> {
                records::object::expect(value, #yaml_name)?;
                Ok(Self { #(#fields: records::object::field(value, #names)?),* })
            }

            fn to_value<'a>(&'a self, arena: &'a records::Arena) -> records::Value<'a> {
                records::object::to_value(arena, &[#((#first_names, self.#fields.to_value(arena))),*])
            }

            fn write_json(&self, out: &mut Vec<u8>) {
                #(records::object::write_field(out, #prefixes, &self.#fields);)*
                out.extend_from_slice(#ending);
            }

            #read_json
        }
    }
}

/// Whether selected paths are enough to tell this object from anything else. A selection gives null for
/// the fields of what is not an object, and lets some names index an array.
fn is_selectable(properties: &[Member]) -> bool {
    let refuses_null = |property: &Member| {
        !matches!(property.ty.resolved(), Type::Null | Type::Option(_))
            && !matches!(property.ty.shape(), Some(Shape::Enum { tagged: false, .. }))
    };
    let is_index = |name: &String| name == "*" || name.parse::<i64>().is_ok();
    properties.iter().any(refuses_null)
        && !properties.iter().flat_map(|property| &property.read).any(is_index)
}

fn read_json(declaration: &Declaration, properties: &[Member]) -> TokenStream {
    let mut slots = 0;
    let (selection, assembly) = select(declaration, properties, &mut slots, 1);
    let slots = Literal::usize_unsuffixed(slots);
    quote! {
        fn read_json(text: &[u8], arena: &records::Arena) -> records::Result<Self> {
            static SELECTION: records::Selection = #selection;
            records::object::read_selected::<Self, #slots>(text, arena, &SELECTION, |slots| Ok(#assembly))
        }
    }
}

/// The selection of an object's paths, and the expression that makes it from their slots.
fn select(
    declaration: &Declaration,
    properties: &[Member],
    slots: &mut usize,
    depth: usize,
) -> (TokenStream, TokenStream) {
    let (mut selected, mut values) = (Vec::new(), Vec::new());
    for property in properties {
        let keys: Vec<_> = property.read.iter().map(|name| Literal::byte_string(name.as_bytes())).collect();
        if let ([key], Type::Named(inner)) = (keys.as_slice(), property.ty.resolved())
            && let Shape::Object(properties) = &inner.shape
            && is_selectable(properties)
            && depth < MAX_DEPTH
            && *slots + properties.len() <= MAX_SLOTS
        {
            let (selection, value) = select(inner, properties, slots, depth + 1);
            selected.push(quote!(records::Selected::within(#key, &#selection)));
            values.push(value);
            continue;
        }
        let range = *slots..*slots + keys.len();
        let [start, end] = [range.start, range.end].map(Literal::usize_unsuffixed);
        *slots = range.end;
        let numbered = keys.iter().zip(range.map(Literal::usize_unsuffixed));
        selected.extend(numbered.map(|(key, slot)| quote!(records::Selected::slot(#key, #slot))));
        values.push(quote!(records::object::slot(&slots[#start..#end])?));
    }
    let (name, fields) = (ident(declaration), properties.iter().map(member_ident));
    (quote!(records::Selection::new(&[#(#selected),*])), quote!(#name { #(#fields: #values),* }))
}
