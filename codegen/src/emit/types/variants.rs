//! Implements `Record` for a declared enum.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{ident, json_string, member_ident};
use crate::types::{Declaration, Member, Type};

pub(super) fn record(declaration: &Declaration, variants: &[Member], tagged: bool) -> TokenStream {
    let (name, yaml_name) = (ident(declaration), &declaration.name);
    let listed = variants.iter().map(|variant| variant.read[0].as_str()).collect::<Vec<_>>().join(", ");
    let unknown = quote!(Err(records::variant::unknown(value, #yaml_name, #listed)));
    let from_value = if tagged { read_tagged(variants, &unknown) } else { read_untagged(variants, &unknown) };
    let (values, writes): (Vec<_>, Vec<_>) = variants.iter().map(|variant| outputs(variant, tagged)).unzip();
    let patterns: Vec<_> = variants.iter().map(pattern).collect();
    quote! {
        impl records::Record for #name {
            fn from_value(value: records::Value<'_>) -> records::Fit<Self> {
                #from_value
            }

            fn to_value<'a>(&'a self, arena: &'a records::Arena) -> records::Value<'a> {
                match self { #(#patterns => #values,)* }
            }

            fn write_json(&self, out: &mut Vec<u8>) {
                match self { #(#patterns => { #writes })* }
            }
        }
    }
}

/// Matches a variant, or makes one, with its payload in `payload`.
fn pattern(variant: &Member) -> TokenStream {
    let name = member_ident(variant);
    if variant.ty == Type::Null { quote!(Self::#name) } else { quote!(Self::#name(payload)) }
}

/// Binds what a variant is made from.
fn binding(variant: &Member) -> TokenStream {
    if variant.ty == Type::Null { quote!(()) } else { quote!(payload) }
}

fn read_tagged(variants: &[Member], unknown: &TokenStream) -> TokenStream {
    let arms = variants.iter().map(|variant| {
        let (names, first, binding, made) = (&variant.read, &variant.read[0], binding(variant), pattern(variant));
        quote!((Some(#(#names)|*), payload) => records::variant::payload(payload, #first).map(|#binding| #made),)
    });
    quote!(match records::variant::split(value) { #(#arms)* _ => #unknown })
}

fn read_untagged(variants: &[Member], unknown: &TokenStream) -> TokenStream {
    let (bindings, made) = (variants.iter().map(binding), variants.iter().map(pattern));
    quote! {
        #(if let Ok(#bindings) = records::Record::from_value(value) { return Ok(#made); })*
        #unknown
    }
}

/// A matched variant's value, and the statements that write its JSON.
fn outputs(variant: &Member, tagged: bool) -> (TokenStream, TokenStream) {
    let (name, written) = (&variant.read[0], json_string(&variant.written));
    match (tagged, variant.ty == Type::Null) {
        (true, true) => {
            let written = Literal::byte_string(written.as_bytes());
            (quote!(records::Value::str(#name)), quote!(out.extend_from_slice(#written);))
        }
        (true, false) => {
            let prefix = format!("{{{written}:");
            let value = quote!(records::object::to_value(arena, &[(#name, payload.to_value(arena))]));
            (value, quote!(records::object::write_field(out, #prefix, payload); out.push(b'}');))
        }
        (false, true) => (quote!(records::Value::Null), quote!(().write_json(out);)),
        (false, false) => (quote!(payload.to_value(arena)), quote!(payload.write_json(out);)),
    }
}
