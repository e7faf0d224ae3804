//! Compiles Bloblang. Each chain, mapping and interpolation becomes a Rust module of small
//! functions, which call `pipesmith::bloblang::glue` and the methods' own crates.

mod call;
mod code;
mod expression;
mod function;
mod intrinsic;
mod label;
mod literal;
mod module;
mod scope;
mod steps;

use proc_macro2::TokenStream;
use quote::quote;

use self::function::Role;
use self::module::Module;
use super::Emitter;
use crate::bloblang::ast::{
    Expr, ExprKind, Interpolation, Literal, Mapping, Piece, Statement, StatementKind, Target,
};
use crate::env::Template;
use crate::graph::chain::{Chain, Step};
use crate::passes::effects::Effects;
use crate::passes::selection::Selection;
use crate::source::Span;

/// A constant expression of type `bloblang::Chain`.
pub fn chain(emitter: &mut Emitter, chain: &Chain) -> TokenStream {
    let Chain { keeps_structure, keeps_metadata, .. } = chain;
    let effects = Effects::of(chain.mappings());
    let sees_earlier_results = effects.reads_neighbours && is_mutation(&chain.steps);
    let mut module = Module::new(emitter, "chain", chain.span, Selection::of_steps(&chain.steps));
    let (steps, reads, concurrency) =
        (steps::compile(&mut module, &chain.steps), module.reads(), concurrency(effects));
    let value = quote!(Chain {
        steps: #steps,
        reads: #reads,
        concurrency: #concurrency,
        keeps_structure: #keeps_structure,
        keeps_metadata: #keeps_metadata,
        sees_earlier_results: #sees_earlier_results,
    });
    module.finish(&quote!(Chain), &value)
}

fn is_mutation(steps: &[Step]) -> bool {
    if let [Step::Try(_, steps)] = steps { is_mutation(steps) } else { matches!(steps, [Step::Mutation(..)]) }
}

/// A constant expression of type `bloblang::Mapping`.
pub fn mapping(emitter: &mut Emitter, mapping: &Mapping) -> TokenStream {
    standalone(emitter, "mapping", mapping, Role::Setting)
}

/// An expression of type `bloblang::Interpolation`, which may use `?`.
pub fn interpolation(emitter: &mut Emitter, interpolation: &Interpolation) -> TokenStream {
    let mut prefix = Template::default();
    let mut rest = interpolation.pieces.as_slice();
    while let [Piece::Text(text), others @ ..] = rest {
        prefix.parts.extend_from_slice(&text.parts);
        rest = others;
    }
    let prefix = emitter.string(&prefix);
    let ty = emitter.runtime("bloblang::Interpolation");
    if rest.is_empty() {
        return quote!(#ty::constant(#prefix));
    }
    let rest =
        standalone(emitter, "interpolation", &as_mapping(rest, interpolation.span), Role::Interpolation);
    quote!(#ty::new(#prefix, #rest))
}

/// `root = [pieces]`, which [`Role::Interpolation`] compiles to their joined text.
fn as_mapping(pieces: &[Piece], span: Span) -> Mapping {
    let expr = |kind| Expr { span, kind };
    let pieces = pieces.iter().map(|piece| match piece {
        Piece::Query(query) => query.clone(),
        Piece::Text(text) => expr(match text.as_constant() {
            Some(text) => ExprKind::Literal(Literal::String(text.into())),
            None => ExprKind::EnvString(text.clone()),
        }),
    });
    let value = expr(ExprKind::Array(pieces.collect()));
    let kind = StatementKind::Assign { target: Target::Root(Vec::new()), value };
    Mapping { span, statements: vec![Statement { span, line: 1, kind }], maps: Vec::new() }
}

fn standalone(emitter: &mut Emitter, stem: &str, mapping: &Mapping, role: Role) -> TokenStream {
    let mut module = Module::new(emitter, stem, mapping.span, Selection::of_mapping(mapping));
    let (body, reads) = (function::compile(&mut module, stem, mapping, role), module.reads());
    let concurrency = concurrency(Effects::of([mapping]));
    module
        .finish(&quote!(Mapping), &quote!(Mapping { body: #body, reads: #reads, concurrency: #concurrency }))
}

fn concurrency(effects: Effects) -> TokenStream {
    if effects.is_ordered { quote!(Concurrency::Ordered) } else { quote!(Concurrency::Parallel) }
}
