//! Benthos's unit tests: the cases in, or beside, a pipeline, compiled into one program.

mod case;
mod target;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proc_macro2::Ident;
use quote::quote;

use crate::emit::{self, Emitter, Generated};
use crate::graph::Graph;
use crate::source::Span;
use crate::yaml::{self, Yaml};
use crate::{Compilation, pipeline};

/// A program that runs the case whose index it is given.
pub struct Suite {
    pub generated: Generated,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub span: Span,
    pub environment: Vec<(String, String)>,
}

const SUFFIXES: [&str; 2] = ["_benthos_test", "_bento_test"];

/// The config that a file of tests belongs to. Any other file is its own.
pub fn config_of(path: &Path) -> PathBuf {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let config = SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix));
    config.map_or_else(|| path.to_owned(), |config| with_stem(path, config))
}

/// Whether a config seems to have tests, without reporting on it.
pub fn has_tests(config: &Path) -> bool {
    let has_section =
        |text: String| text.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with("tests:"));
    file_beside(config).is_some() || crate::compilation::read_text(config).is_ok_and(has_section)
}

fn file_beside(config: &Path) -> Option<PathBuf> {
    let stem = config.file_stem()?.to_str()?;
    SUFFIXES.iter().map(|suffix| with_stem(config, &format!("{stem}{suffix}"))).find(|path| path.exists())
}

fn with_stem(path: &Path, stem: &str) -> PathBuf {
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

pub fn compile(path: &Path, cx: &mut Compilation) -> Option<Suite> {
    let config = crate::load_config(&cx.open(path)?, cx)?;
    let beside = match file_beside(path) {
        Some(beside) => yaml::load(&cx.open(&beside)?, cx),
        None => None,
    };
    let lists = [Some(&config), beside.as_ref()].into_iter().flatten().filter_map(|file| file.get("tests"));
    let written: Vec<Yaml> =
        lists.flat_map(|list| list.expect_list("tests", cx).unwrap_or_default()).cloned().collect();
    // Mocks must reach the `-r` files, and `-s` must not be applied again to each case.
    let config = pipeline::assembled(&config, cx);
    let options = cx.options.clone();
    (cx.options.resources, cx.options.overrides) = (Vec::new(), Vec::new());

    let mut emitter = Emitter::new(cx);
    let mut targets = BTreeMap::new();
    let emitted: Vec<_> =
        written.iter().filter_map(|yaml| emit_case(yaml, &config, &mut targets, &mut emitter)).collect();
    let (cases, functions): (Vec<_>, Vec<_>) = emitted.into_iter().unzip();
    let graphs = || targets.values().map(|(_, graph)| graph);
    let streams: Vec<_> = graphs().filter_map(|graph| graph.stream.as_ref()).collect();
    if let Some(graph) = graphs().max_by_key(|graph| graph.types.declarations.len()) {
        emit::rust_surroundings(&mut emitter, &streams, &graph.types);
    }
    let main = emitter.runtime("harness::main");
    emitter.item(quote!(pub fn main() -> ::std::process::ExitCode { #main(&[#(#functions),*]) }));
    let generated = emitter.finish();
    cx.options = options;
    (cx.error_count() == 0).then_some(Suite { generated, cases })
}

/// `targets` holds the function for each choice of processors and mocks, which cases share.
fn emit_case(
    yaml: &Yaml,
    config: &Yaml,
    targets: &mut BTreeMap<String, (Ident, Graph)>,
    emitter: &mut Emitter,
) -> Option<(Case, Ident)> {
    let described = case::describe(yaml, emitter.cx)?;
    let choice = format!("{:?}", target::KEYS.map(|key| yaml.get(key).map(Yaml::to_json)));
    if !targets.contains_key(&choice) {
        let pipeline = target::pipeline(yaml, config, emitter.cx)?;
        // No pass runs: a check may read what the pipeline itself leaves unread.
        let graph = crate::check_yaml(&pipeline, emitter.cx)?;
        let function = emit::processors_alone(emitter, graph.stream.as_ref()?, yaml.span);
        targets.insert(choice.clone(), (function, graph));
    }
    Some((described, case::emit(yaml, &targets[&choice].0, emitter)?))
}
