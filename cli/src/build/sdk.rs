//! The library crates that executables are built on, which this command carries inside it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cache::{self, Cache};

include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// The folder that holds the libraries. `PIPESMITH_SDK` names a checkout to use instead, which
/// spares those who work on the runtime a whole rebuild after each change.
pub fn locate(cache: &Cache) -> Result<PathBuf> {
    if let Some(checkout) = std::env::var_os("PIPESMITH_SDK") {
        return fs::canonicalize(checkout).context("cannot use PIPESMITH_SDK");
    }
    let folder = cache.root().join(format!("sdk-{HASH}"));
    if !folder.exists() {
        let partial = tempfile::tempdir_in(cache.root())?;
        unpack(partial.path()).context("cannot unpack the libraries")?;
        fs::rename(partial.keep(), &folder)?;
    }
    cache::touch(&folder)?;
    Ok(folder)
}

/// The embedded files whose path starts with `prefix`, each with the rest of its path.
pub fn files(prefix: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(move |&(name, bytes)| Some((name.strip_prefix(prefix)?, bytes)))
}

pub fn unpack(folder: &Path) -> Result<()> {
    for &(name, bytes) in FILES.iter().filter(|(name, _)| !name.starts_with("templates/")) {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        match name {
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
