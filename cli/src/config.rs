//! The arguments that say which config to compile, and how to read it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pipesmith_codegen::graph::Graph;
use pipesmith_codegen::{Compilation, Kafka, Options};

use crate::report::{self, Reported};
use crate::templates;

#[derive(clap::Args, Clone, Default)]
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
    /// Let a dataflow run on a cluster; `kafka-tls` adds TLS and SCRAM, which take minutes to compile
    #[arg(long, value_enum, value_name = "PARTS", value_delimiter = ',')]
    pub with: Vec<Part>,
    /// Skip the optimising passes, to get the reference path
    #[arg(long)]
    no_optimize: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Part {
    Kafka,
    KafkaTls,
    #[value(hide = true)]
    Fluvio,
    #[value(hide = true)]
    Http,
    #[value(hide = true)]
    Ui,
}

impl Part {
    /// What `--broker`, or its variable, among a command's arguments needs.
    pub fn for_broker(args: &[OsString]) -> Option<Self> {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_named =
            args.iter().any(|arg| arg == "--broker" || arg.as_encoded_bytes().starts_with(b"--broker="));
        let is_secured = is_set("PIPESMITH_KAFKA_CONFIG") || is_set("PIPESMITH_KAFKA_SECURITY_PROTOCOL");
        (is_named || is_set("PIPESMITH_BROKER")).then_some(if is_secured {
            Self::KafkaTls
        } else {
            Self::Kafka
        })
    }
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("it needs a `=`")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Reading {
    pub fn compilation(&self) -> Result<Compilation> {
        ensure!(
            self.with.iter().all(|part| matches!(part, Part::Kafka | Part::KafkaTls)),
            "`--with fluvio`, `http` and `ui` are not supported by this release"
        );
        let is_secure = self.with.contains(&Part::KafkaTls);
        let mut cx = Compilation::new(Options {
            kafka: self.with.first().map(|_| if is_secure { Kafka::Secure } else { Kafka::Plain }),
            no_optimize: self.no_optimize,
            overrides: self.set.clone(),
            build_env: self.build_env.clone(),
            resources: expand_globs(&self.resources)?,
            ..Options::default()
        });
        templates::load(&expand_globs(&self.templates)?, &mut cx)?;
        Ok(cx)
    }

    /// Checks a config, showing its warnings and errors.
    pub fn check(&self, file: &Path) -> Result<(Graph, Compilation)> {
        let mut cx = self.compilation()?;
        let graph = pipesmith_codegen::check(file, &mut cx);
        report::diagnostics(&mut cx)?;
        Ok((graph.ok_or(Reported)?, cx))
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
