//! Pipesmith's compiler: from a pipeline or dataflow file to Rust.
//!
//! [`check`] reads a file into a [`Graph`], and [`compile`] turns that into a program. Both report
//! to a [`Compilation`] and do no I/O beyond reading sources.

pub mod bloblang;
pub mod cargo;
mod compilation;
pub mod components;
pub mod dataflow;
pub mod diagnostic;
pub mod diagram;
pub mod emit;
pub mod env;
pub mod graph;
pub mod infer;
pub mod inputs;
pub mod passes;
pub mod pipeline;
pub mod reference;
pub mod rust;
pub mod source;
pub mod templates;
pub mod types;
mod typing;
pub mod unit_tests;
pub mod yaml;

use std::path::Path;

pub use cargo::build;
pub use compilation::{Compilation, Kafka, Options};
use emit::Generated;
use graph::Graph;
use source::Text;
use yaml::Yaml;

/// The stack that the compiler needs for a config nested to the limits.
pub const STACK_BYTES: usize = 256 << 20;

/// Runs every check that needs no rustc. `None` means that an error was reported.
pub fn check(path: &Path, cx: &mut Compilation) -> Option<Graph> {
    check_text(&cx.open(path)?, cx)
}

pub fn check_text(file: &Text, cx: &mut Compilation) -> Option<Graph> {
    check_yaml(&load_config(file, cx)?, cx)
}

pub fn check_yaml(yaml: &Yaml, cx: &mut Compilation) -> Option<Graph> {
    let errors = cx.error_count();
    let graph = if dataflow::is_dataflow(yaml) { dataflow::read(yaml, cx) } else { pipeline::read(yaml, cx) };
    graph.filter(|_| cx.error_count() == errors)
}

/// Reads only the types that a config declares or imports, for a crate that has none of its operators.
pub fn declared_types(path: &Path, cx: &mut Compilation) -> Option<types::Types> {
    let yaml = load_config(&cx.open(path)?, cx)?;
    if dataflow::is_dataflow(&yaml) {
        return dataflow::declared_types(&yaml, cx);
    }
    Some(yaml.get("types").map(|declared| types::read(declared, cx)).unwrap_or_default())
}

/// Parses a config of either format, with the values of `--build-env` written into it.
pub(crate) fn load_config(file: &Text, cx: &mut Compilation) -> Option<Yaml> {
    let substituted = env::substitute(file.as_str(), &cx.options.build_env);
    if substituted == file.as_str() {
        return yaml::load(file, cx);
    }
    let path = cx.sources.file(file.span().file).path.clone();
    let file = cx.sources.add(&path, &substituted, false);
    yaml::load(&file, cx)
}

/// Optimises and emits a checked graph.
pub fn compile(mut graph: Graph, cx: &mut Compilation) -> Generated {
    let page = cx.options.ui.then(|| diagram::Diagram::of(&graph, cx));
    passes::run(&mut graph, !cx.options.no_optimize);
    emit::program(&graph, page, cx)
}
