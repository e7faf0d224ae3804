//! Turns emitted Rust into an executable, with Cargo, in a cache that all builds share.

mod cache;
mod cargo;
mod progress;
mod project;
mod rustc_errors;
pub mod sdk;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
pub use cache::Cache;
use cargo::Outcome;
use pipesmith_codegen::Compilation;
use pipesmith_codegen::emit::Generated;
use project::Project;
use tempfile::{NamedTempFile, TempPath};

use crate::report;

#[derive(clap::Args, Clone, Default, Hash)]
#[command(next_help_heading = "Building")]
pub struct Profile {
    /// Build as quickly as possible; the executable is slower
    #[arg(long)]
    debug: bool,
    /// Optimise across crates: a little faster to run, much slower to build
    #[arg(long, conflicts_with = "debug")]
    lto: bool,
    /// Build for another platform, whose Rust target and linker are installed
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

impl Profile {
    pub fn quickest() -> Self {
        Self { debug: true, ..Self::default() }
    }
}

/// A finished build. The cache stays locked while this lives, so nothing evicts it.
pub struct Executable {
    path: PathBuf,
    cache: Cache,
}

pub fn executable(generated: &Generated, cx: &mut Compilation, profile: &Profile) -> Result<Executable> {
    report::diagnostics(cx)?;
    if let Some(name) = generated.operators.first() {
        bail!("`{name}` is an operator in the package's own Rust, so build with `cargo build`");
    }
    let source = generated.source();
    let cache = Cache::lock()?;
    let project = Project::write(&cache, generated, &source.text, profile)?;
    let outcome = cargo::build(&project, &cache, profile)?;
    cache.evict(&project.name);
    match outcome {
        Outcome::Built(path) => Ok(Executable { path, cache }),
        Outcome::Failed { errors, log } => Err(rustc_errors::explain(&errors, &log, &source, &project, cx)),
    }
}

impl Executable {
    /// Replaces `destination` in one step, so that it may be running.
    pub fn copy_to(self, destination: &Path) -> Result<()> {
        let folder = destination.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let copy = || -> std::io::Result<()> {
            std::fs::create_dir_all(folder)?;
            let partial = NamedTempFile::new_in(folder)?.into_temp_path();
            std::fs::copy(&self.path, &partial)?;
            Ok(partial.persist(destination)?)
        };
        copy().with_context(|| format!("cannot write {}", destination.display()))
    }

    /// A copy that lasts as long as the path does. The cache is free again, for a nested build.
    pub fn detach(self) -> Result<TempPath> {
        let copy = NamedTempFile::new_in(self.cache.root())?.into_temp_path();
        std::fs::copy(&self.path, &copy)?;
        Ok(copy)
    }

    /// Becomes the executable, which then gets our signals. That also releases the cache.
    pub fn exec(self, args: &[OsString]) -> anyhow::Error {
        anyhow::Error::from(Command::new(&self.path).args(args).exec()).context("cannot run the executable")
    }
}
