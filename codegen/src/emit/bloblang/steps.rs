//! Compiles the steps of a chain: which mappings a message goes through, and in what order.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::code;
use super::function::{self, Role};
use super::module::Module;
use crate::emit::schema::{leads_along, schema};
use crate::emit::{operations, optional};
use crate::graph::chain::{Case, Site, Step};

/// Adds a function that takes a message through `steps`, and gives its name.
pub fn compile(module: &mut Module, steps: &[Step]) -> Ident {
    sequence(module, "steps", steps, &quote!(Flow::Continue(())))
}

/// `then` is the `Flow` that the function ends with.
fn sequence(module: &mut Module, stem: &str, steps: &[Step], then: &TokenStream) -> Ident {
    let name = module.local(stem);
    let steps: TokenStream = steps.iter().map(|each| step(module, each)).collect();
    module.item(quote!(fn #name(cx: &Frame<'_>) -> Flow { #steps #then }));
    name
}

fn step(module: &mut Module, step: &Step) -> TokenStream {
    let tally = step.processor().and_then(|site| operations::tally(module.emitter, site, module.span));
    let work = uncounted(module, step);
    let Some(tally) = tally else { return work };
    // A step that deletes the message returns early, and so passes nothing on.
    quote! {
        pipesmith::metrics::tally::enter(&super::#tally);
        #work
        pipesmith::metrics::tally::leave(&super::#tally, 1);
    }
}

fn uncounted(module: &mut Module, step: &Step) -> TokenStream {
    match step {
        Step::Mapping(place, mapping) => {
            let (body, site) =
                (function::compile(module, "mapping", mapping, Role::Mapping), site(module, place));
            quote!(cx.mapping(#body, &#site)?;)
        }
        Step::Mutation(place, mapping) => {
            let (body, site) =
                (function::compile(module, "mutation", mapping, Role::Mutation), site(module, place));
            quote!(cx.mutation(#body, &#site)?;)
        }
        Step::Switch(place, cases) => switch(module, place, cases),
        Step::Try(_, steps) => {
            let steps = steps.iter().map(|each| self::step(module, each));
            quote!(#(if !cx.is_flagged() { #steps })*)
        }
        Step::Check(place, ty) => {
            let (site, slots) = (site(module, place), module.selection.slots());
            let (decoding, marks) = match slots.iter().all(|slot| leads_along(ty, slot.path)) {
                _ if module.selection.whole => (quote!(Whole), &[][..]),
                true => (quote!(Marked), &slots[..]),
                false => (quote!(Selection), &[][..]),
            };
            let schema = schema(module.emitter, ty, marks, module.span);
            quote!(cx.require(&super::#schema, Decoding::#decoding, &#site);)
        }
        Step::Catch(_, steps) => {
            let steps = steps.iter().map(|each| self::step(module, each));
            quote!(if cx.is_flagged() { #(#steps)* cx.clear_flag(); })
        }
    }
}

fn switch(module: &mut Module, place: &Site, cases: &[Case]) -> TokenStream {
    let checks = cases.iter().map(|case| {
        let check = case.check.as_ref().map(|check| function::compile(module, "check", check, Role::Mapping));
        optional(check.map(|check| quote!(#check)))
    });
    let checks: Vec<_> = checks.collect();

    // Falling through the last case loses the message, as it does in Benthos.
    let mut next = quote!(Flow::Break(()));
    let mut arms = Vec::new();
    for (index, case) in cases.iter().enumerate().rev() {
        let then = if case.fallthrough { next } else { quote!(Flow::Continue(())) };
        let (index, function) = (code::index(index), sequence(module, "case", &case.steps, &then));
        next = quote!(#function(cx));
        arms.push(quote!(Some(#index) => #next?,));
    }
    arms.reverse();
    let site = site(module, place);
    quote!(match cx.choose(&[#(#checks),*], &#site) { #(#arms)* _ => {} })
}

fn site(module: &mut Module, Site { name, label, path }: &Site) -> Ident {
    module.declare_static("SITE", &quote!(Site), &quote!(Site { name: #name, label: #label, path: #path }))
}
