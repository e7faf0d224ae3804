//! Works out how far a service's work can be divided among copies.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use crate::graph::service::{Body, Dataflow, Operator, Origin, Service, Step};
use crate::types::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spread {
    /// One copy does it all, and the others stand by.
    Never,
    /// It has no state, so copies share the partitions of its sources.
    ByPartition,
    /// Its state is reached only by its partition's key, so records are routed to the key's copy.
    ByKey,
}

pub(super) fn of(service: &Service, dataflow: &Dataflow) -> Spread {
    let states = dataflow.services.iter().flat_map(|other| &other.states);
    let shares_state = service.states.iter().any(|state| state.from.is_some())
        || states.filter_map(|state| state.from.as_deref()).any(|owner| owner == service.name.as_str());
    let has_schedule = service.sources.iter().any(|source| matches!(source.origin, Origin::Schedule { .. }));
    if shares_state || has_schedule || service.window.is_some() {
        return Spread::Never;
    }
    if service.states.is_empty() {
        return Spread::ByPartition;
    }
    let Some(assign_key) = service.steps.iter().position(|step| step.operator == Operator::AssignKey) else {
        return Spread::Never;
    };
    let accessors: Vec<_> =
        service.states.iter().map(|state| names::snake(&state.declaration.name)).collect();
    let mut before_key =
        service.sources.iter().flat_map(|source| &source.steps).chain(&service.steps[..=assign_key]);
    let reads_every_key = service.all_steps().any(|step| may_call(step, &["sql".to_owned()]))
        || before_key.any(|step| may_call(step, &accessors));
    if reads_every_key { Spread::Never } else { Spread::ByKey }
}

/// Whether a step names one of `functions`, other than as a field. Rust that is not in the file may
/// call anything.
fn may_call(step: &Step, functions: &[String]) -> bool {
    fn names(tokens: TokenStream, functions: &[String]) -> bool {
        let mut is_field = false;
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let is_called = matches!(tokens.peek(), Some(TokenTree::Group(_)));
            match &token {
                TokenTree::Ident(name)
                    if (is_called || !is_field) && functions.iter().any(|known| name == known) =>
                {
                    return true;
                }
                TokenTree::Group(group) if names(group.stream(), functions) => return true,
                _ => is_field = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.'),
            }
        }
        false
    }
    match &step.body {
        Body::Inline(rust) => rust.as_str().parse().map_or(true, |tokens| names(tokens, functions)),
        Body::Operator | Body::Imported { .. } => true,
        Body::Mapping(_) => false,
    }
}

/// `resume` is the function that runs the partition's steps on a routed record.
pub(super) fn emit(spread: Spread, resume: Option<&Ident>) -> TokenStream {
    match (spread, resume) {
        (Spread::ByKey, Some(resume)) => quote!(flow::Spread::ByKey(#resume)),
        (Spread::ByPartition, _) => quote!(flow::Spread::ByPartition),
        _ => quote!(flow::Spread::Never),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compilation;

    fn spread(before: &str, within: &str, has_state: bool) -> Spread {
        let state =
            "states: {hits: {type: keyed-state, properties: {key: {type: string}, value: {type: u32}}}}";
        let file = format!(
            "apiVersion: 0.6.0
meta: {{name: a, version: 0.1.0, namespace: b}}
topics: {{words: {{schema: {{value: {{type: string, converter: raw}}}}}}}}
services:
  count:
    sources: [{{type: topic, id: words}}]
    {}
    partition:
      assign-key: {{run: 'fn word(it: String) -> Result<String> {{ {before} }}'}}
      update-state: {{run: 'fn count(it: String) -> Result<()> {{ {within} }}'}}",
            if has_state { state } else { "" }
        );
        let (mut cx, text) = Compilation::for_text("a.yaml", &file);
        let graph = crate::check_text(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)));
        let dataflow = graph.dataflow.unwrap();
        of(&dataflow.services[0], &dataflow)
    }

    #[test]
    fn a_service_spreads_unless_a_step_may_see_other_keys() {
        assert_eq!(spread("Ok(it)", "Ok(())", false), Spread::ByPartition);
        assert_eq!(spread("Ok(it.hits)", "hits().increment(1); Ok(())", true), Spread::ByKey);
        assert_eq!(spread("Ok(format!(\"{}\", hits().len()))", "Ok(())", true), Spread::Never);
        assert_eq!(spread("Ok(it)", "let query = sql; Ok(())", true), Spread::Never);
    }
}
