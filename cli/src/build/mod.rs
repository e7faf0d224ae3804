//! Turns emitted Rust into an executable, with Cargo, in a cache that all builds share.

mod cache;
mod cargo;
mod progress;
mod project;
mod rustc_errors;
pub mod sdk;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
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
    /// Gives its size in bytes.
    pub fn copy_to(self, destination: &Path) -> Result<u64> {
        install(&self.path, destination).with_context(|| format!("cannot write {}", destination.display()))
    }

    /// A copy that lasts as long as the path does. The cache is free again, for a nested build.
    pub fn detach(self) -> Result<TempPath> {
        let copy = copy_into(&self.path, &self.cache.copies()).context("cannot copy the executable")?;
        // On some systems a copy keeps the original's time, by which it could be evicted at once.
        cache::touch(&copy)?;
        Ok(copy)
    }

    /// Becomes the executable, which then gets our signals. That also releases the cache.
    pub fn exec(self, args: &[OsString]) -> anyhow::Error {
        anyhow::Error::from(Command::new(&self.path).args(args).exec()).context("cannot run the executable")
    }
}

/// Replaces a file in one step, so that it may be running. A pipe, or a device such as `/dev/null`, is
/// written to instead: others need it to stay what it is.
fn install(executable: &Path, destination: &Path) -> io::Result<u64> {
    if destination.metadata().is_ok_and(|found| !found.is_file()) {
        return io::copy(&mut File::open(executable)?, &mut File::create(destination)?);
    }
    let folder = destination.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    copy_into(executable, folder)?.persist(destination)?;
    Ok(executable.metadata()?.len())
}

fn copy_into(file: &Path, folder: &Path) -> io::Result<TempPath> {
    fs::create_dir_all(folder)?;
    let copy = NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(file, &copy)?;
    Ok(copy)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileTypeExt;

    use super::*;

    #[test]
    fn a_file_is_replaced_and_a_pipe_is_written_to() {
        let folder = tempfile::tempdir().unwrap();
        let [executable, file, pipe] = ["executable", "file", "pipe"].map(|name| folder.path().join(name));
        fs::write(&executable, "new").unwrap();
        fs::write(&file, "old").unwrap();
        let running = File::open(&file).unwrap();
        assert_eq!(install(&executable, &file).unwrap(), 3);
        assert_eq!([io::read_to_string(running).unwrap(), fs::read_to_string(file).unwrap()], ["old", "new"]);

        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let read_end = pipe.clone();
        let reader = std::thread::spawn(|| fs::read_to_string(read_end).unwrap());
        assert_eq!(install(&executable, &pipe).unwrap(), 3);
        assert!(pipe.metadata().unwrap().file_type().is_fifo());
        assert_eq!(reader.join().unwrap(), "new");
    }
}
