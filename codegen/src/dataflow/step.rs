//! Reads steps: inline Rust, a mapping, or a package's function.

use super::File;
use super::states::Wanted;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Body, Operator, Signature, Step, Typed};
use crate::rust::{self, operators, signature};
use crate::source::{Span, Text};
use crate::types::Type;
use crate::yaml::{Section, Yaml};
use crate::{Compilation, bloblang};

const KEYS: &[&str] = &[
    "operator",
    "run",
    "mapping",
    "uses",
    "dependencies",
    "states",
    "lang",
    "export-name",
    "with",
    "inputs",
    "output",
];

/// The operators that may stand under `transforms`.
const TRANSFORMS: &[(&str, Operator)] = Operator::ALL.split_at(4).0;

/// Reads the parts of one service.
pub(super) struct StepReader<'a> {
    pub file: &'a mut File,
    pub cx: &'a mut Compilation,
    pub wanted: &'a mut Wanted,
}

impl StepReader<'_> {
    pub fn transforms(&mut self, parent: &Section) -> Vec<Step> {
        self.listed(parent, TRANSFORMS)
    }

    /// Early files list `update-state` among a partition's transforms.
    pub fn partition_transforms(&mut self, partition: &Section) -> Vec<Step> {
        let operators = [TRANSFORMS, &[("update-state", Operator::UpdateState)]].concat();
        self.listed(partition, &operators)
    }

    fn listed(&mut self, parent: &Section, operators: &[(&str, Operator)]) -> Vec<Step> {
        let items = parent.list("transforms", self.cx);
        let mut read = |yaml: &Yaml| {
            let section = Section::open(yaml, yaml.span, "a transform", KEYS, self.cx)?;
            let operator =
                section.require("operator", "map", self.cx)?.choice("operator", operators, self.cx)?;
            Some(self.step(&section, operator))
        };
        items.iter().map(|yaml| read(yaml).unwrap_or_else(|| unknown(Operator::Map, yaml.span))).collect()
    }

    /// The step under the key that is the operator's name.
    pub fn optional(&mut self, parent: &Section, operator: Operator) -> Option<Step> {
        let (key, yaml) = parent.entry(&operator.to_string()).filter(|(_, yaml)| !yaml.is_null())?;
        let section = Section::open(yaml, key.span(), "a step", KEYS, self.cx);
        Some(section.map_or_else(|| unknown(operator, key.span()), |section| self.step(&section, operator)))
    }

    pub fn required(&mut self, parent: &Section, operator: Operator) -> Option<Step> {
        parent.require(&operator.to_string(), "{run: ...}", self.cx)?;
        self.optional(parent, operator)
    }

    fn step(&mut self, section: &Section, operator: Operator) -> Step {
        self.extras(section);
        let step = match ["run", "mapping", "uses"].map(|key| section.get(key)) {
            [Some(_), Some(mapping), _] | [_, Some(mapping), Some(_)] => {
                let error =
                    Diagnostic::error(mapping.span, "a step with a `mapping` can't have `run` or `uses` too");
                Err(error.help("remove one, or make them two steps"))
            }
            [Some(run), ..] => text(run, "run").and_then(|run| self.inline(run, operator)),
            [_, Some(mapping), _] => {
                text(mapping, "mapping").and_then(|text| self.mapping(text, section, operator))
            }
            [_, _, Some(uses)] => text(uses, "uses").and_then(|name| self.imported(name, operator)),
            [None, None, None] => Err(Diagnostic::error(
                section.span,
                format!("this `{operator}` step has no code"),
            )
            .help(
                "give it Rust under `run`, Bloblang under `mapping`, or a package's function under `uses`",
            )),
        };
        step.unwrap_or_else(|error| {
            self.cx.report(error);
            unknown(operator, section.span)
        })
    }

    /// The keys that every kind of step may have.
    fn extras(&mut self, step: &Section) {
        step.choice("lang", &[("rust", ())], self.cx);
        for yaml in step.list("dependencies", self.cx) {
            self.file.dependencies.read(yaml, self.cx);
        }
        self.wanted.listed.extend(names(step, "states", self.cx).into_iter().cloned());
        if let Some((key, _)) = step.entry("with") {
            let warning = Diagnostic::warning(key.span(), "`with` has no effect");
            self.cx
                .report(warning.help("pass settings in the environment, and read them with `std::env::var`"));
        }
    }

    fn inline(&mut self, run: &Text, operator: Operator) -> Result<Step, Diagnostic> {
        let function = rust::function(run)?.sig;
        let (name, span) = (function.ident.to_string(), rust::span_of(run, &function.ident));
        let first = *self.file.functions.entry(name.clone()).or_insert(span);
        // A YAML alias leads to the same place twice, which is one function.
        if first != span {
            let error = Diagnostic::error(span, format!("two functions are called `{name}`"));
            self.cx
                .report(error.also(first, "the other one").help("rename one: logs tell steps apart by name"));
        }
        let signature = signature::read(&function, operator, run, &self.file.types.scope)?;
        Ok(Step { operator, name, span, body: Body::Inline(run.clone()), signature })
    }

    /// Its input, and an output that isn't named, are filled in when the service's types are checked.
    fn mapping(&mut self, text: &Text, step: &Section, operator: Operator) -> Result<Step, Diagnostic> {
        let span = step.entry("mapping").map_or(step.span, |(key, _)| key.span());
        if matches!(operator, Operator::UpdateState | Operator::Flush) {
            let error = Diagnostic::error(span, format!("`{operator}` can't be a mapping"));
            return Err(error.help("only Rust can reach a state: write a function under `run`"));
        }
        let mut output = Typed { ty: operator.fixed_output().unwrap_or(Type::Unknown), span };
        if let Some(name) = step.text("output", self.cx) {
            if !operator.makes_records() {
                let error = Diagnostic::error(name.span(), format!("`{operator}` takes no `output`"));
                return Err(error.help("remove it: the record goes on unchanged"));
            }
            output = Typed { ty: self.file.types.lookup(name, self.cx), span: name.span() };
        }
        let Some(mapping) = bloblang::parse_mapping(text, self.cx) else {
            return Ok(unknown(operator, span));
        };
        let name = format!("mapping at line {}", self.cx.sources.position(span).line);
        let signature = Signature { key: None, input: Typed::unknown(span), output, output_key: None };
        Ok(Step { operator, name, span, body: Body::Mapping(mapping), signature })
    }

    /// A function that no package gives may be one of the user's own crate.
    fn own_operator(&mut self, name: &Text, operator: Operator) -> Result<Step, Diagnostic> {
        let found = operators::find(name, self.cx).map_err(|no_operator| {
            let imported = &self.file.imported;
            let error = Diagnostic::error(name.span(), format!("no function `{name}` is imported"));
            match imported.iter().find(|(_, found)| found.function.name.as_str() == name.as_str()) {
                Some((alias, _)) => error.help(format!("it is imported under the alias `{alias}`: use that")),
                None if imported.is_empty() => no_operator
                    .help("for a package's function, list it under `functions` in one of the `imports`"),
                None => error.suggest(name.as_str(), imported.keys()),
            }
        })?;
        let signature = signature::read(&found.signature, operator, &found.file, &self.file.types.scope)?;
        let (name, span) = (found.signature.ident.to_string(), name.span());
        Ok(Step { operator, name, span, body: Body::Operator, signature })
    }

    fn imported(&mut self, name: &Text, operator: Operator) -> Result<Step, Diagnostic> {
        let (span, imported) = (name.span(), &self.file.imported);
        let Some(found) = imported.get(name.as_str()) else { return self.own_operator(name, operator) };
        if operator == Operator::Flush {
            return Err(
                Diagnostic::error(span, "a `flush` can't be imported").help("write it here, under `run`")
            );
        }
        let function = &found.function;
        if function.operator != operator {
            let message = format!("`{name}` is declared as `{}` but used as `{operator}`", function.operator);
            return Err(Diagnostic::error(span, message).also(function.name.span(), "declared here"));
        }
        self.wanted.imported.extend(function.states.iter().cloned());
        // Errors are shown where it is used, as that is the file to mend.
        let mut signature = function.signature.clone();
        signature
            .key
            .iter_mut()
            .chain([&mut signature.input, &mut signature.output])
            .for_each(|typed| typed.span = span);
        Ok(Step { operator, name: name.to_string(), span, body: found.body.clone(), signature })
    }
}

fn text<'a>(yaml: &'a Yaml, key: &str) -> Result<&'a Text, Diagnostic> {
    yaml.text().ok_or_else(|| yaml.mismatch(key, "text"))
}

/// The names in a list of `{name: ..}`.
pub(super) fn names<'a>(parent: &Section<'a>, key: &str, cx: &mut Compilation) -> Vec<&'a Text> {
    let items = parent.list(key, cx).iter();
    let name = |item: &'a Yaml| {
        Section::open(item, item.span, "an entry", &["name"], cx)?.required_text("name", "x", cx)
    };
    items.filter_map(name).collect()
}

/// A step that agrees with everything, to stand where an error has been reported.
fn unknown(operator: Operator, span: Span) -> Step {
    let unknown = Typed::unknown(span);
    let signature =
        Signature { key: None, input: unknown.clone(), output: unknown, output_key: Some(Type::Unknown) };
    Step { operator, name: String::new(), span, body: Body::Inline(Text::at("", span)), signature }
}
