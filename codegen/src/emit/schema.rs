//! Emits a declared type as the static data that a pipeline's messages are checked against.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use crate::passes::selection::Slot;
use crate::source::Span;
use crate::types::{Declaration, Member, Primitive, Shape, Type};
use crate::typing::integer_range;

/// Adds a module, and gives the path of its `conform::Schema` from the top of the program.
/// A check against it fills the slots in `marks`, whose paths the type [leads along](leads_along).
pub fn schema(emitter: &mut Emitter, ty: &Type, marks: &[Slot], span: Span) -> TokenStream {
    let (module, conform) = (emitter.name("schema", span), emitter.runtime("conform"));
    let mut statics = Statics::default();
    let (name, shape) = (ty.to_string(), statics.marked(ty, marks));
    let statics = statics.0.values();
    emitter.item(quote! {
        #[allow(non_upper_case_globals, unused_imports)]
        mod #module {
            use #conform::{Member, Properties, Schema, Shape};

            pub static SCHEMA: Schema = Schema { name: #name, shape: #shape };
            #(#statics)*
        }
    });
    quote!(#module::SCHEMA)
}

/// Whether each key of `path` is a declared property.
pub fn leads_along(ty: &Type, path: &[String]) -> bool {
    let Some((key, rest)) = path.split_first() else { return true };
    match (ty.resolved(), ty.shape()) {
        (Type::Option(inner), _) => leads_along(inner, path),
        (_, Some(Shape::Object(members))) => {
            members.iter().any(|member| member.read[0] == *key && leads_along(&member.ty, rest))
        }
        _ => false,
    }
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

    /// As [`Self::shape`], with a copy of each object on the way to a slot.
    fn marked(&mut self, ty: &Type, marks: &[Slot]) -> TokenStream {
        match (ty.resolved(), ty.shape()) {
            _ if marks.is_empty() => self.shape(ty),
            (Type::Option(inner), _) => {
                let inner = self.marked(inner, marks);
                quote!(&Shape::Option(#inner))
            }
            (_, Some(Shape::Object(members))) => {
                let object = self.object(members, marks);
                quote!(&#object)
            }
            _ => unreachable!("the type leads along every marked path"),
        }
    }

    fn named(&mut self, declaration: &Declaration) -> TokenStream {
        let name = format_ident!("TYPE_{}", declaration.rust_name);
        let shape = match &declaration.shape {
            Shape::Alias(target) => return self.shape(target),
            _ if self.0.contains_key(&declaration.rust_name) => return quote!(&#name),
            Shape::Object(members) | Shape::Row { columns: members, .. } => self.object(members, &[]),
            Shape::Enum { variants, tagged } => {
                let form = if *tagged { quote!(Tagged) } else { quote!(Untagged) };
                let variants = variants.iter().map(|variant| self.member(variant, &[]));
                quote!(Shape::#form(&[#(#variants),*]))
            }
            Shape::State { .. } => self.object(&[], &[]),
        };
        self.0.insert(declaration.rust_name.clone(), quote!(static #name: Shape = #shape;));
        quote!(&#name)
    }

    fn object(&mut self, members: &[Member], marks: &[Slot]) -> TokenStream {
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|member| &member.read[0]);
        let members = members.into_iter().map(|member| self.member(member, marks));
        quote!(Shape::Object(&Properties::new(&[#(#members),*])))
    }

    fn member(&mut self, Member { read, ty, .. }: &Member, marks: &[Slot]) -> TokenStream {
        let key = &read[0];
        let marks: Vec<_> = marks.iter().filter(|slot| slot.path[0] == *key).map(Slot::below).collect();
        if let [Slot { index, path: [], is_deferred }] = marks[..] {
            let form = if is_deferred { quote!(deferred) } else { quote!(slot) };
            let (shape, index) = (self.shape(ty), Literal::usize_unsuffixed(index));
            return quote!(Member::new(#key, #shape).#form(#index));
        }
        let shape = self.marked(ty, &marks);
        quote!(Member::new(#key, #shape))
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
