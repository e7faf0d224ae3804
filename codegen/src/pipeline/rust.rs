//! Reads the functions of `rust` processors, once the declared types are known.

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::graph::service::{Operator, Typed};
use crate::graph::{Node, RustFunction, Stream, Value};
use crate::rust::dependencies::Dependencies;
use crate::rust::{self, operators, signature};
use crate::types::{Type, Types};
use crate::yaml::Yaml;

pub(super) fn resolve(stream: &mut Stream, types: &Types, cx: &mut Compilation) {
    let mut dependencies = Dependencies::default();
    stream.visit_processors(&mut |nodes| {
        for node in nodes.iter_mut().filter(|node| node.component.name == "rust") {
            let listed = raw(node, "dependencies").and_then(|list| list.expect_list("dependencies", cx));
            for dependency in listed.unwrap_or_default() {
                dependencies.read(dependency, cx);
            }
            match function(node, types, cx) {
                Ok(function) => node.settings.value = Value::Rust(Box::new(function)),
                Err(error) => cx.report(error),
            }
        }
    });
    stream.uses_http = dependencies.uses_http;
    stream.dependencies = dependencies.into_toml();
}

fn raw<'a>(node: &'a Node, field: &str) -> Option<&'a Yaml> {
    if let Value::Raw(yaml) = &node.settings.field(field).value { Some(yaml) } else { None }
}

fn function(node: &Node, types: &Types, cx: &mut Compilation) -> Result<RustFunction, Diagnostic> {
    let (written, text, inline) = match ["run", "uses"].map(|field| raw(node, field).and_then(Yaml::text)) {
        [Some(run), None] => (rust::function(run)?.sig, run.clone(), Some(run.clone())),
        [None, Some(name)] => operators::find(name, cx).map(|found| (found.signature, found.file, None))?,
        _ => {
            let error = Diagnostic::error(node.span, "`rust` needs either `run` or `uses`");
            return Err(error.help("write a function under `run`, or name one of your crate's under `uses`"));
        }
    };
    let signature = signature::read(&written, Operator::Map, &text, &types.scope)?;
    let name = written.ident.to_string();
    if signature.key.is_some() || signature.output_key.is_some() {
        let error = Diagnostic::error(
            rust::span_of(&text, &written.ident),
            format!("`{name}` takes or returns a key"),
        );
        return Err(error.help("a pipeline's messages have none: take one value, and return one"));
    }
    let (ty, drops) = match signature.output.ty.resolved() {
        Type::Option(inner) => ((**inner).clone(), true),
        _ => (signature.output.ty.clone(), false),
    };
    let output = Typed { ty, span: signature.output.span };
    Ok(RustFunction { name, inline, input: signature.input, output, drops, skips_flagged: false })
}
