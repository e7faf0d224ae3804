//! The arguments that say which config to compile, and how to read it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pipesmith_codegen::graph::Graph;
use pipesmith_codegen::{Compilation, Kafka, Options};

use crate::part::Part;
use crate::report::{self, Reported};
use crate::templates;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading the config")]
pub struct Reading {
    /// A file of further resources
    #[arg(short, long, value_name = "FILE")]
    resources: Vec<PathBuf>,
    /// A file that defines a template
    #[arg(short, long, value_name = "FILE")]
    templates: Vec<PathBuf>,
    /// Set a field of a pipeline
    #[arg(short, long, value_name = "PATH=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Write a variable into a pipeline now, rather than read it at start
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    build_env: Vec<(String, String)>,
    /// Link what `--broker`, `--http` or `--ui` needs; `kafka-tls` adds TLS and SCRAM, which take minutes to compile
    #[arg(long, value_enum, value_name = "PARTS", value_delimiter = ',')]
    pub with: Vec<Part>,
    /// Skip the optimising passes, to get the reference path
    #[arg(long)]
    no_optimize: bool,
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("it needs a `=`")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Reading {
    pub fn compilation(&self) -> Result<Compilation> {
        let mut cx = self.empty_compilation()?;
        self.load_templates(&mut cx)?;
        Ok(cx)
    }

    /// One that has read nothing yet.
    pub fn empty_compilation(&self) -> Result<Compilation> {
        let has = |part| self.with.contains(&part);
        Ok(Compilation::new(Options {
            kafka: has(Part::KafkaTls).then_some(Kafka::Secure).or(has(Part::Kafka).then_some(Kafka::Plain)),
            fluvio: has(Part::Fluvio),
            http: has(Part::Http),
            ui: has(Part::Ui),
            no_optimize: self.no_optimize,
            overrides: self.set.clone(),
            build_env: self.build_env.clone(),
            resources: expand_globs(&self.resources)?,
            ..Options::default()
        }))
    }

    fn load_templates(&self, cx: &mut Compilation) -> Result<()> {
        templates::load(&expand_globs(&self.templates)?, cx)
    }

    /// Checks a config, showing its warnings and errors.
    pub fn check(&self, file: &Path) -> Result<(Graph, Compilation)> {
        let mut cx = self.empty_compilation()?;
        Ok((self.check_in(&mut cx, file)?, cx))
    }

    /// The same, for a caller that wants to know what was read even if it has errors.
    pub fn check_in(&self, cx: &mut Compilation, file: &Path) -> Result<Graph> {
        self.load_templates(cx)?;
        let graph = pipesmith_codegen::check(file, cx);
        report::diagnostics(cx)?;
        Ok(graph.ok_or(Reported)?)
    }
}

/// Benthos takes quoted patterns, such as `"./templates/*.yaml"`.
pub fn expand_globs(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for path in paths {
        match path.to_str().filter(|text| text.contains(['*', '?', '[']) && !path.exists()) {
            Some(pattern) => expanded.extend(glob::glob(pattern)?.collect::<Result<Vec<_>, _>>()?),
            None => expanded.push(path.clone()),
        }
    }
    Ok(expanded)
}

/// The file that was named, or else the one that this folder holds.
pub fn file_or_default(file: Option<PathBuf>) -> Result<PathBuf> {
    file.or_else(|| {
        ["dataflow.yaml", "pipeline.yaml"].into_iter().map(PathBuf::from).find(|path| path.exists())
    })
    .context("there is no dataflow.yaml or pipeline.yaml here; name the config's file")
}
