//! The Rust module that holds one chain, mapping or interpolation, with its maps and statics.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::code;
use crate::emit::Emitter;
use crate::passes::selection::{Selection, Slot};
use crate::source::Span;

pub struct Module<'e, 'c> {
    pub emitter: &'e mut Emitter<'c>,
    pub name: Ident,
    pub span: Span,
    pub selection: Selection,
    items: TokenStream,
    names: usize,
}

impl<'e, 'c> Module<'e, 'c> {
    pub fn new(emitter: &'e mut Emitter<'c>, stem: &str, span: Span, selection: Selection) -> Self {
        let name = emitter.name(stem, span);
        let selection = if emitter.optimize { selection } else { Selection::default() };
        Self { emitter, name, span, selection, items: TokenStream::new(), names: 0 }
    }

    /// A name for a function or local, unique in the module, from any text.
    pub fn local(&mut self, stem: &str) -> Ident {
        let stem = heck::AsSnakeCase(stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_")).to_string();
        let stem = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        self.numbered(if stem.is_empty() { "value" } else { stem })
    }

    pub fn item(&mut self, item: TokenStream) {
        self.items.extend(item);
    }

    pub fn declare_static(&mut self, stem: &str, ty: &TokenStream, value: &TokenStream) -> Ident {
        let name = self.numbered(stem);
        self.item(quote!(pub static #name: #ty = #value;));
        name
    }

    fn numbered(&mut self, stem: &str) -> Ident {
        self.names += 1;
        format_ident!("{stem}_{}", self.names)
    }

    /// An `Option<Reads>`.
    pub fn reads(&mut self) -> TokenStream {
        if self.selection.paths.is_empty() {
            return quote!(None);
        }
        let paths = self.selection.slots();
        let (tree, slots) = (selection_tree(&paths), code::index(paths.len()));
        let name = self.declare_static("SELECTION", &quote!(Selection), &tree);
        quote!(Some(Reads { selection: &#name, slots: #slots }))
    }

    /// Hands the module to the emitter, and gives the path of the constant that it exports.
    pub fn finish(self, ty: &TokenStream, value: &TokenStream) -> TokenStream {
        let Self { emitter, name, items, .. } = self;
        let glue = emitter.runtime("bloblang::glue");
        emitter.item(quote! {
            #[allow(unused, clippy::all, reason = "the code follows the mapping, whatever that leaves unused")]
            mod #name {
                use #glue::*;

                pub const COMPILED: #ty = #value;
                #items
            }
        });
        quote!(#name::COMPILED)
    }
}

/// `slots` are sorted by path.
fn selection_tree(slots: &[Slot]) -> TokenStream {
    let keys = slots.chunk_by(|left, right| left.path[0] == right.path[0]).map(|group| {
        let key = code::bytes(&group[0].path[0]);
        if let [Slot { index, path: [_], is_deferred }] = group {
            let (form, index) =
                (if *is_deferred { quote!(deferred) } else { quote!(slot) }, code::index(*index));
            return quote!(Selected::#form(#key, #index));
        }
        let below = selection_tree(&group.iter().map(Slot::below).collect::<Vec<_>>());
        quote!(Selected::within(#key, &#below))
    });
    quote!(Selection::new(&[#(#keys),*]))
}
