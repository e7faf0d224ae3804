//! Reads a service's states, and finds those that it takes from a package or another service.

use std::sync::Arc;

use super::File;
use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Body, Operator, Service, State, Version};
use crate::rust;
use crate::source::Text;
use crate::types::{Declaration, Reader, Scope, Shape, Type, Types, names};
use crate::yaml::{Section, Yaml};

/// The states that a service refers to without declaring them.
#[derive(Default)]
pub(super) struct Wanted {
    /// Each `service.state` after a `from`.
    borrowed: Vec<Text>,
    /// Those of the package functions that it uses.
    pub imported: Vec<Arc<Declaration>>,
    /// Those that its steps list under `states`.
    pub listed: Vec<Text>,
}

pub(super) fn read(service: &Section, types: &mut Types, cx: &mut Compilation) -> (Vec<State>, Wanted) {
    let (mut states, mut wanted) = (Vec::new(), Wanted::default());
    for (name, yaml) in entries(service, cx) {
        if yaml.get("from").is_some() {
            let section = Section::open(&yaml, name.span(), "a state with `from`", &["from"], cx);
            wanted.borrowed.extend(
                section.and_then(|section| section.required_text("from", "service.state", cx)).cloned(),
            );
        } else {
            add(&mut states, State { declaration: declare(&name, &yaml, types, cx), from: None });
        }
    }
    (states, wanted)
}

/// The entries of `states`, which early files write as a list of maps with a `name`.
pub(super) fn entries(parent: &Section, cx: &mut Compilation) -> Vec<(Text, Yaml)> {
    let Some(items) = parent.get("states").and_then(Yaml::as_list) else {
        return parent.map("states", cx).to_vec();
    };
    let entry = |item: &Yaml| {
        let rest = item.as_map()?.iter().filter(|(key, _)| key.as_str() != "name").cloned();
        Some((item.get("name")?.text()?.clone(), Yaml::map(rest.collect(), item.span)))
    };
    items.iter().filter_map(|item| item.expect(entry(item), "states", "a map by name", cx)).collect()
}

pub(super) fn declare(name: &Text, yaml: &Yaml, types: &mut Types, cx: &mut Compilation) -> Arc<Declaration> {
    if let Some((key, _)) = yaml.entry("system") {
        let error = Diagnostic::error(key.span(), "`system` states are not supported");
        cx.report(error.help("declare a `type: keyed-state`, or read another service's with `from`"));
        return Reader::new(types, cx).declare(name.as_str(), name.span(), Shape::Alias(Type::Unknown));
    }
    let declaration = Reader::new(types, cx).define(name, yaml);
    if !passes_for_state(&declaration) {
        let at = yaml.get("type").map_or(name.span(), |form| form.span);
        let help = "write `type: keyed-state` with a `key` and a `value` under `properties`, or `from: service.state`";
        cx.report(Diagnostic::error(at, format!("the state `{name}` is not a `keyed-state`")).help(help));
    }
    declaration
}

/// One that could not be read does too, as its error has been reported.
fn passes_for_state(declaration: &Arc<Declaration>) -> bool {
    declaration.is_state() || Type::Named(declaration.clone()).is_unknown()
}

/// Gives each service the states that it wants.
pub(super) fn link(services: &mut [Service], wanted: &[Wanted], file: &File, cx: &mut Compilation) {
    for (service, wanted) in services.iter_mut().zip(wanted) {
        let listed = wanted.listed.iter().filter_map(|name| find(name, &file.types.scope, cx));
        let is_borrowed = |state: &Arc<Declaration>| {
            wanted
                .borrowed
                .iter()
                .any(|from| from.as_str().rsplit_once('.').is_some_and(|(_, name)| name == state.name))
        };
        for declaration in listed.chain(wanted.imported.iter().cloned()).filter(|state| !is_borrowed(state)) {
            add(&mut service.states, State { declaration, from: None });
        }
    }
    for (index, wanted) in wanted.iter().enumerate() {
        for from in &wanted.borrowed {
            match borrow(from, &services[index], services) {
                Ok(state) => add(&mut services[index].states, state),
                Err(error) => cx.report(error),
            }
        }
        if file.version == Version::V4 {
            refuse_polars(&services[index], cx);
        }
    }
}

fn add(states: &mut Vec<State>, state: State) {
    if !states.iter().any(|earlier| Arc::ptr_eq(&earlier.declaration, &state.declaration)) {
        states.push(state);
    }
}

/// The state that a step or function lists by name.
pub(super) fn find(name: &Text, scope: &Scope, cx: &mut Compilation) -> Option<Arc<Declaration>> {
    let found = scope.get(name.as_str()).filter(|state| passes_for_state(state));
    if found.is_none() {
        let known = scope.iter().filter(|(_, state)| state.is_state()).map(|(_, state)| &state.name);
        cx.report(
            Diagnostic::error(name.span(), format!("there is no state `{name}`"))
                .suggest(name.as_str(), known),
        );
    }
    found.cloned()
}

fn borrow(from: &Text, borrower: &Service, services: &[Service]) -> Result<State, Diagnostic> {
    let error = |message: String| Diagnostic::error(from.span(), message);
    let Some((service_name, name)) = from.as_str().rsplit_once('.') else {
        return Err(error(format!("`{from}` does not name a service and its state"))
            .help("write `from: service.state`"));
    };
    let Some(keeper) = services.iter().find(|service| service.name.as_str() == service_name) else {
        let names = services.iter().map(|service| service.name.as_str());
        return Err(error(format!("there is no service `{service_name}`")).suggest(service_name, names));
    };
    let kept = || keeper.states.iter().filter(|state| state.from.is_none()).map(|state| &state.declaration);
    let Some(declaration) = kept().find(|state| state.name == name) else {
        let error = error(format!("the service `{service_name}` keeps no state `{name}`"));
        return Err(error.suggest(name, kept().map(|state| &state.name)));
    };
    let clashes =
        |state: &&State| state.declaration.name == name && state.from.as_deref() != Some(service_name);
    if let Some(other) = borrower.states.iter().find(clashes) {
        let error = error(format!("the service `{}` already has a state called `{name}`", borrower.name));
        return Err(error.also(other.declaration.span, "declared here").help("rename one of the two"));
    }
    Ok(State { declaration: declaration.clone(), from: Some(service_name.to_owned()) })
}

/// In 0.4.0, the accessor of a row state gave a Polars frame in `flush` and through `from`.
fn refuse_polars(service: &Service, cx: &mut Compilation) {
    for step in service.all_steps() {
        let Body::Inline(text) = &step.body else { continue };
        let is_frame = |state: &&State| {
            state.declaration.row().is_some() && (state.from.is_some() || step.operator == Operator::Flush)
        };
        for state in service.states.iter().filter(is_frame) {
            let accessor = names::snake(&state.declaration.name);
            if let Some(call) = rust::frame_call(text, &accessor) {
                let error = Diagnostic::error(
                    call,
                    format!("`{accessor}()` is a Polars frame, which is not supported"),
                );
                cx.report(error.help(format!("query it with `sql(\"SELECT * FROM {accessor}\")?`")));
            }
        }
    }
}
