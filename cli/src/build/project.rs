//! The Cargo project that holds one config's Rust.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use anyhow::{Context, Result};
use pipesmith_codegen::cargo::dependency_lines;
use pipesmith_codegen::emit::Generated;

use super::Profile;
use super::cache::{self, Cache, PROJECT_PREFIX};
use super::sdk::{self, Libraries};

pub struct Project {
    /// A hash of all that goes into it: two packages of one name would share an executable.
    pub name: String,
    pub folder: PathBuf,
}

impl Project {
    pub const MAIN: &str = "src/main.rs";

    pub fn write(cache: &Cache, generated: &Generated, rust: &str, profile: &Profile) -> Result<Self> {
        let libraries = Libraries::in_cache(cache)?;
        let dependencies = dependency_lines(generated, |member| libraries.source_of(member), &[]);
        let mut hasher = DefaultHasher::new();
        (&dependencies, rust, profile).hash(&mut hasher);
        let name = format!("{PROJECT_PREFIX}{:016x}", hasher.finish());
        let folder = cache.projects().join(&name);
        let write = || -> std::io::Result<()> {
            // An unchanged project keeps its times, so Cargo has nothing to do.
            if !folder.exists() {
                fs::create_dir_all(cache.projects())?;
                let partial = tempfile::tempdir_in(cache.projects())?;
                fs::create_dir(partial.path().join("src"))?;
                fs::write(partial.path().join(Self::MAIN), rust)?;
                fs::write(partial.path().join("Cargo.toml"), manifest(&name, &dependencies, profile))?;
                fs::write(partial.path().join("Cargo.lock"), sdk::lock_file()?)?;
                fs::rename(partial.keep(), &folder)?;
            }
            cache::touch(&folder)
        };
        write().with_context(|| format!("cannot write {}", folder.display()))?;
        Ok(Self { name, folder })
    }
}

fn manifest(name: &str, dependencies: &str, profile: &Profile) -> String {
    let lto = if profile.lto { "lto = true\ncodegen-units = 1\n" } else { "" };
    format!(
        r#"[package]
name = "{name}"
version = "0.0.0"
edition = "2021"

[workspace]
resolver = "3"

[dependencies]
{dependencies}
[profile.release]
strip = true
{lto}"#
    )
}
