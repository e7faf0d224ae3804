//! Reads a function's declaration in `sdf-package.yaml`.

use std::sync::Arc;

use crate::Compilation;
use crate::dataflow::{states, step};
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Operator, Signature, Typed};
use crate::rust::signature;
use crate::source::Text;
use crate::types::{Declaration, Reader, Type, Types};
use crate::yaml::{Section, Yaml};

const KEYS: &[&str] = &["operator", "inputs", "output", "states"];
const INPUT_KEYS: &[&str] = &["name", "type", "kind", "optional", "items|item"];
const OUTPUT_KEYS: &[&str] = &["type", "optional", "list", "properties", "items|item"];

#[derive(Clone)]
pub(in crate::dataflow) struct Function {
    pub name: Text,
    pub operator: Operator,
    pub signature: Signature,
    pub states: Vec<Arc<Declaration>>,
}

impl Function {
    /// The types and states that come with it when it is imported.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        let Signature { key, input, output, output_key } = &self.signature;
        let typed = key.iter().chain([input, output]).map(|typed| &typed.ty);
        typed.chain(output_key).cloned().chain(self.states.iter().cloned().map(Type::Named))
    }
}

pub(super) fn read(name: &Text, yaml: &Yaml, types: &mut Types, cx: &mut Compilation) -> Option<Function> {
    let section = Section::open(yaml, name.span(), "a function", KEYS, cx)?;
    let importable: Vec<_> =
        Operator::ALL.into_iter().filter(|(_, operator)| *operator != Operator::Flush).collect();
    let operator = section.require("operator", "map", cx)?.choice("operator", &importable, cx)?;
    let (key, input) = inputs(&section, operator, types, cx)?;
    let (output_key, output) = output(&section, operator, types, cx)?;
    let signature = Signature { key, input, output, output_key };
    signature::check(&signature, operator, name.as_str()).map_err(|error| cx.report(error)).ok()?;
    let states = step::names(&section, "states", cx).into_iter();
    let states = states.filter_map(|name| states::find(name, &types.scope, cx)).collect();
    Some(Function { name: name.clone(), operator, signature, states })
}

/// The key, if it takes one, and the record.
fn inputs(
    function: &Section,
    operator: Operator,
    types: &mut Types,
    cx: &mut Compilation,
) -> Option<(Option<Typed>, Typed)> {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    for yaml in function.require("inputs", "[{name: text, type: string}]", cx)?.list("inputs", cx) {
        let input = Section::open(yaml, yaml.span, "an input", INPUT_KEYS, cx)?;
        let mut typed = typed(&input, types, cx)?;
        if input.choice("kind", &[("value", false), ("key", true)], cx) == Some(true) {
            keys.push(typed);
            continue;
        }
        if input.bool("optional", cx) == Some(true) {
            typed.ty = Type::option(typed.ty);
        }
        values.push(typed);
    }
    if operator == Operator::AssignTimestamp && values.len() == 2 {
        values.pop_if(|time| time.ty.agrees(&Type::I64));
    }
    if values.len() != 1 || keys.len() > 1 {
        let error = Diagnostic::error(function.span, "a function must take one record");
        cx.report(
            error
                .help("it may also take one input of `kind: key`; an `assign-timestamp` takes an `i64` last"),
        );
        return None;
    }
    Some((keys.pop(), values.pop()?))
}

/// The key, if it returns one, and the record.
fn output(
    function: &Section,
    operator: Operator,
    types: &mut Types,
    cx: &mut Compilation,
) -> Option<(Option<Type>, Typed)> {
    if let (None, Some(ty)) = (function.get("output"), operator.fixed_output()) {
        return Some((None, Typed { ty, span: function.span }));
    }
    let output =
        function.require("output", "{type: string}", cx)?.section("output", "an output", OUTPUT_KEYS, cx)?;
    let Typed { ty, span } = typed(&output, types, cx)?;
    let is_optional = output.bool("optional", cx) == Some(true);
    let ty = match (operator, is_optional, ty.resolved()) {
        (Operator::FilterMap, false, Type::Option(inner)) => (**inner).clone(),
        (Operator::FilterMap, false, _) => {
            let error = Diagnostic::error(span, "the output of a `filter-map` must be optional");
            cx.report(error.help("add `optional: true` beside this `type`"));
            return None;
        }
        (Operator::FilterMap, true, _) | (_, false, _) => ty,
        (_, true, _) => Type::option(ty),
    };
    Some(match ty {
        Type::Pair(pair) => (Some(pair[0].clone()), Typed { ty: pair[1].clone(), span }),
        ty => (None, Typed { ty, span }),
    })
}

fn typed(section: &Section, types: &mut Types, cx: &mut Compilation) -> Option<Typed> {
    let span = section.required_text("type", "string", cx)?.span();
    Some(Typed { ty: Reader::new(types, cx).embedded(section), span })
}
