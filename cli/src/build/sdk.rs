//! The library crates that executables are built on, and the other files that this command carries.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::cache::{self, Cache, SDK_PREFIX};

// `build.rs` writes `FILES`, their `HASH`, and whether the crates are among them: `HAS_LIBRARIES`.
include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// Where a Cargo project finds the libraries.
pub enum Libraries {
    Folder(PathBuf),
    Git(String),
    /// Published beside this command, which then carries none.
    Registry,
}

impl Libraries {
    /// For a project in the cache. `PIPESMITH_SDK` names a checkout to use instead of the copy that
    /// is carried, which spares those who work on the runtime a whole rebuild after each change.
    pub fn in_cache(cache: &Cache) -> Result<Self> {
        if let Some(checkout) = std::env::var_os("PIPESMITH_SDK") {
            return fs::canonicalize(checkout).map(Self::Folder).context("cannot use PIPESMITH_SDK");
        }
        if !HAS_LIBRARIES {
            return Ok(Self::Registry);
        }
        let folder = cache.root().join(format!("{SDK_PREFIX}{HASH}"));
        if !folder.exists() {
            let partial = tempfile::tempdir_in(cache.root())?;
            unpack(partial.path()).context("cannot unpack the libraries")?;
            fs::rename(partial.keep(), &folder)?;
        }
        cache::touch(&folder)?;
        Ok(Self::Folder(folder))
    }

    /// For a user's own project, which gets a copy in `vendor/`.
    pub fn vendored(project: &Path) -> Result<Self> {
        if !HAS_LIBRARIES {
            return Ok(Self::Registry);
        }
        let folder = PathBuf::from("vendor/pipesmith");
        unpack(&project.join(&folder))?;
        Ok(Self::Folder(folder))
    }

    /// What a dependency in `Cargo.toml` says, to get the crate in this folder of the workspace.
    pub fn source_of(&self, member: &str) -> String {
        // A JSON string is valid TOML.
        match self {
            Self::Folder(root) => format!("path = {}", Value::from(root.join(member).to_string_lossy())),
            Self::Git(url) => format!("git = {}", Value::from(url.as_str())),
            Self::Registry => format!("version = \"={}\"", env!("CARGO_PKG_VERSION")),
        }
    }
}

/// The versions that Pipesmith is tested on. Cargo keeps to them in a project that starts with this file.
pub fn lock_file() -> std::io::Result<Vec<u8>> {
    match std::env::var_os("PIPESMITH_SDK") {
        Some(checkout) => fs::read(Path::new(&checkout).join("Cargo.lock")),
        None => Ok(files("Cargo.lock").next().expect("build.rs embeds it").1.to_vec()),
    }
}

/// The embedded files whose path starts with `prefix`, each with the rest of its path.
pub fn files(prefix: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(move |&(name, bytes)| Some((name.strip_prefix(prefix)?, bytes)))
}

fn unpack(folder: &Path) -> Result<()> {
    for &(name, bytes) in FILES.iter().filter(|(name, _)| !name.starts_with("templates/")) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match name {
            "Cargo.lock" => {}
            "Cargo.toml" => fs::write(path, libraries_only(str::from_utf8(bytes)?))?,
            _ => fs::write(path, bytes)?,
        }
    }
    Ok(())
}

/// The workspace's manifest, without the members that are not embedded.
fn libraries_only(manifest: &str) -> String {
    let lines = manifest.lines().filter(|line| !line.starts_with("default-members"));
    let lines = lines.map(|line| if line.starts_with("members") { r#"members = ["runtime"]"# } else { line });
    lines.flat_map(|line| [line, "\n"]).collect()
}
