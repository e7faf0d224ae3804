//! Emits declared types as Rust structs, enums and aliases, in a module called `types`.

mod object;
mod variants;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use crate::types::{Declaration, Member, Primitive, Scope, Shape, Type, Types, names};

/// Adds the module `types`. Serde's derives slow a build, so they are left out unless `with_serde`.
pub fn module(emitter: &mut Emitter, types: &Types, with_serde: bool) {
    let records = emitter.runtime("records");
    let items: Vec<_> =
        types.declarations.iter().map(|declaration| item(emitter, declaration, with_serde)).collect();
    emitter.item(quote! {
        #[allow(dead_code, non_camel_case_types, unused_imports, unused_variables)]
        pub mod types {
            use #records::{self, Record as _};
            pub type Bytes = Vec<u8>;
            #(#items)*
        }
    });
}

/// A `pub use` of what a scope holds, under the names that its Rust uses. `types` is the path of that module.
pub fn exports(scope: &Scope, types: &TokenStream) -> TokenStream {
    let exported = |name: &str, rust_name: &str| {
        let (name, rust_name) = (format_ident!("{name}"), format_ident!("{rust_name}"));
        if name == rust_name { quote!(#name) } else { quote!(#rust_name as #name) }
    };
    let declared = scope.iter().filter(|(_, declaration)| !declaration.is_state());
    let declared = declared.map(|(name, declaration)| exported(name, &declaration.rust_name));
    // A state's row goes by the state's name, even if it was declared under another.
    let rows = scope.iter().filter_map(|(_, state)| {
        let (name, Type::Named(row)) = (format!("{}-item-value", state.name), state.row()?) else {
            return None;
        };
        scope.get(&name).is_none().then(|| exported(&names::pascal(&name), &row.rust_name))
    });
    quote!(pub use #types::{Bytes, #(#declared,)* #(#rows),*};)
}

/// A type as Rust. `prefix` leads to the declared types, as `types::` does.
pub fn rust_type(ty: &Type, prefix: &TokenStream) -> TokenStream {
    let inner = |ty| rust_type(ty, prefix);
    match ty {
        Type::Unknown | Type::Null => quote!(()),
        Type::Primitive(Primitive::Bytes) => quote!(Vec<u8>),
        Type::Primitive(primitive) => {
            let name = format_ident!("{}", primitive.rust_name());
            quote!(#name)
        }
        Type::List(item) => {
            let item = inner(item);
            quote!(Vec<#item>)
        }
        Type::Option(value) => {
            let value = inner(value);
            quote!(Option<#value>)
        }
        Type::Pair(pair) => {
            let (key, value) = (inner(&pair[0]), inner(&pair[1]));
            quote!((#key, #value))
        }
        Type::Named(declaration) => {
            let name = ident(declaration);
            quote!(#prefix #name)
        }
    }
}

fn ident(declaration: &Declaration) -> Ident {
    format_ident!("{}", declaration.rust_name)
}

fn item(emitter: &mut Emitter, declaration: &Declaration, with_serde: bool) -> TokenStream {
    let name = ident(declaration);
    let copy = declaration.is_copy.then(|| quote!(Copy,));
    let serde = with_serde.then(|| {
        quote! {
            #[derive(records::serde::Serialize, records::serde::Deserialize)]
            #[serde(crate = "records::serde")]
        }
    });
    let derives = quote!(#[derive(Clone, #copy Debug, PartialEq)] #serde);
    let renames = |member: &Member| if with_serde { serde_names(member) } else { quote!() };
    match &declaration.shape {
        Shape::Alias(target) if !declaration.is_state() => {
            let target = rust_type(target, &quote!());
            quote!(pub type #name = #target;)
        }
        Shape::Alias(_) | Shape::State { .. } => quote!(),
        Shape::Object(properties) => {
            let fields = properties.iter().map(|property| {
                let (renames, field, ty) = (renames(property), member_ident(property), member_type(property));
                quote!(#renames pub #field: #ty)
            });
            let record = object::record(declaration, properties, emitter.optimize);
            quote!(#derives pub struct #name { #(#fields),* } #record)
        }
        Shape::Enum { variants, tagged } => {
            let untagged = (with_serde && !tagged).then(|| quote!(#[serde(untagged)]));
            let listed = variants.iter().map(|variant| {
                let (renames, name, ty) = (renames(variant), member_ident(variant), member_type(variant));
                if variant.ty == Type::Null { quote!(#renames #name) } else { quote!(#renames #name(#ty)) }
            });
            let record = variants::record(declaration, variants, *tagged);
            quote!(#derives #untagged pub enum #name { #(#listed),* } #record)
        }
        Shape::Row { columns, .. } => {
            let row = emitter.runtime("dataflow::row");
            let columns = columns.iter().map(|column| {
                let (name, field, ty) = (&column.name, member_ident(column), member_type(column));
                quote!(#name => #field: #ty)
            });
            quote!(#row! { #serde pub struct #name { #(#columns),* } })
        }
    }
}

fn member_ident(member: &Member) -> Ident {
    format_ident!("{}", member.rust_name)
}

fn member_type(member: &Member) -> TokenStream {
    rust_type(&member.ty, &quote!())
}

fn serde_names(Member { rust_name, written, read, .. }: &Member) -> TokenStream {
    match read.as_slice() {
        [only] if only == rust_name && written == rust_name => quote!(),
        [first, aliases @ ..] => {
            quote!(#[serde(rename(serialize = #written, deserialize = #first) #(, alias = #aliases)*)])
        }
        [] => quote!(),
    }
}

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
