//! Emits a declared type as the static data that a pipeline's messages are checked against.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use crate::source::Span;
use crate::types::{Declaration, Member, Primitive, Shape, Type};
use crate::typing::integer_range;

/// Adds a module, and gives the path of its `conform::Schema` from the top of the program.
pub fn schema(emitter: &mut Emitter, ty: &Type, span: Span) -> TokenStream {
    let (module, conform) = (emitter.name("schema", span), emitter.runtime("conform"));
    let mut statics = Statics::default();
    let (name, shape) = (ty.to_string(), statics.shape(ty));
    let statics = statics.0.values();
    emitter.item(quote! {
        #[allow(non_upper_case_globals, unused_imports)]
        mod #module {
            use #conform::{Member, Schema, Shape};

            pub static SCHEMA: Schema = Schema { name: #name, shape: #shape };
            #(#statics)*
        }
    });
    quote!(#module::SCHEMA)
}

/// One for each declaration, by its Rust name.
#[derive(Default)]
struct Statics(BTreeMap<String, TokenStream>);

impl Statics {
    /// An expression of type `&'static Shape`.
    fn shape(&mut self, ty: &Type) -> TokenStream {
        match ty {
            Type::Unknown | Type::Null => quote!(&Shape::Null),
            Type::Primitive(Primitive::Bool) => quote!(&Shape::Bool),
            Type::Primitive(Primitive::String) => quote!(&Shape::String),
            Type::Primitive(Primitive::Bytes) => self.shape(&Type::list(Type::Primitive(Primitive::U8))),
            Type::Primitive(number) => self::number(*number),
            Type::List(item) => {
                let item = self.shape(item);
                quote!(&Shape::List(#item))
            }
            Type::Option(inner) => {
                let inner = self.shape(inner);
                quote!(&Shape::Option(#inner))
            }
            Type::Pair(pair) => {
                let (key, value) = (self.shape(&pair[0]), self.shape(&pair[1]));
                quote!(&Shape::Pair(#key, #value))
            }
            Type::Named(declaration) => self.named(declaration),
        }
    }

    fn named(&mut self, declaration: &Declaration) -> TokenStream {
        let name = format_ident!("TYPE_{}", declaration.rust_name);
        let (form, members) = match &declaration.shape {
            Shape::Alias(target) => return self.shape(target),
            _ if self.0.contains_key(&declaration.rust_name) => return quote!(&#name),
            Shape::Object(members) | Shape::Row { columns: members, .. } => (quote!(Object), &members[..]),
            Shape::Enum { variants, tagged: true } => (quote!(Tagged), &variants[..]),
            Shape::Enum { variants, tagged: false } => (quote!(Untagged), &variants[..]),
            Shape::State { .. } => (quote!(Object), &[][..]),
        };
        let members = members.iter().map(|Member { read, ty, .. }| {
            let (key, shape) = (&read[0], self.shape(ty));
            quote!(Member::new(#key, #shape))
        });
        let item = quote!(static #name: Shape = Shape::#form(&[#(#members),*]););
        self.0.insert(declaration.rust_name.clone(), item);
        quote!(&#name)
    }
}

fn number(primitive: Primitive) -> TokenStream {
    let name = primitive.name();
    match integer_range(primitive) {
        Some((min, max)) => {
            let [min, max] = [min, max].map(Literal::i128_unsuffixed);
            quote!(&Shape::Integer { name: #name, min: #min, max: #max })
        }
        // `f32::MAX` as it is written, which is a little more than its exact value.
        None if primitive == Primitive::F32 => quote!(&Shape::Float { name: #name, max: 3.402_823_5e38 }),
        None => quote!(&Shape::Float { name: #name, max: f64::MAX }),
    }
}
