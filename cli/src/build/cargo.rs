//! Runs Cargo on a project and reads its messages.

use std::io::{BufRead, BufReader, ErrorKind, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::Profile;
use super::cache::Cache;
use super::progress::Progress;
use super::project::Project;

pub enum Outcome {
    Built(PathBuf),
    Failed {
        /// Cargo's `compiler-message` objects.
        errors: Vec<Value>,
        /// What Cargo itself said.
        log: String,
    },
}

pub fn build(project: &Project, cache: &Cache, profile: &Profile) -> Result<Outcome> {
    let mut log = tempfile::tempfile_in(cache.root())?;
    let mut cargo = command(project, cache, profile).stderr(log.try_clone()?).spawn().map_err(|error| {
        match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("building needs Cargo, which is not on the PATH; install Rust from https://rustup.rs")
            }
            _ => anyhow!("cannot run Cargo: {error}"),
        }
    })?;
    let mut progress = Progress::start(!cache.target().join("release").exists());
    let (mut executable, mut errors) = (None, Vec::new());
    for line in BufReader::new(cargo.stdout.take().expect("it is piped")).lines() {
        let Ok(message) = serde_json::from_str::<Value>(&line?) else { continue };
        match (message["reason"].as_str(), message["target"]["name"].as_str()) {
            (Some("compiler-artifact"), Some(name)) if name == project.name => {
                executable = message["executable"].as_str().map(PathBuf::from);
            }
            (Some("compiler-artifact"), Some(name)) if message["fresh"] == false => progress.compiled(name),
            (Some("compiler-message"), _) if message["message"]["level"] == "error" => errors.push(message),
            _ => {}
        }
    }
    let succeeded = cargo.wait()?.success();
    progress.finish();
    if let Some(path) = executable.filter(|_| succeeded) {
        return Ok(Outcome::Built(path));
    }
    if std::env::var_os("CC").is_none() && Command::new("cc").arg("--version").output().is_err() {
        bail!("building needs a C compiler, and there is no `cc` on the PATH; install gcc or clang");
    }
    let mut said = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut said)?;
    Ok(Outcome::Failed { errors, log: String::from_utf8_lossy(&said).into_owned() })
}

/// Leaves out the parts of SQLite that no executable uses. `templates/common` sets the same.
const SQLITE_FLAGS: &str = "-USQLITE_ENABLE_FTS3 -USQLITE_ENABLE_FTS5 -USQLITE_ENABLE_RTREE -USQLITE_ENABLE_STAT4 \
                            -USQLITE_ENABLE_DBSTAT_VTAB -DSQLITE_DEFAULT_MEMSTATUS=0 -DSQLITE_OMIT_LOAD_EXTENSION";

fn command(project: &Project, cache: &Cache, profile: &Profile) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(&project.folder).stdin(Stdio::null()).stdout(Stdio::piped());
    cargo
        .args(["rustc", "--release", "--quiet", "--message-format=json", "--target-dir"])
        .arg(cache.target());
    cargo.args(profile.target.iter().flat_map(|target| ["--target", target]));
    cargo.env("LIBSQLITE3_FLAGS", SQLITE_FLAGS);
    // rustc recurses on nested code, and a mapping may be nested to the limits.
    cargo.env("RUST_MIN_STACK", pipesmith_codegen::STACK_BYTES.to_string());
    // These reach the final crate alone, so the libraries are compiled once for every kind of build.
    cargo.args(["--", "--cap-lints=allow"]);
    if profile.target.as_ref().map_or(cfg!(target_os = "linux"), |target| target.contains("linux")) {
        cargo.arg("-Ctarget-feature=+crt-static");
    }
    if profile.debug {
        // Level 0 would turn on overflow checks, and overflow wraps in every build.
        cargo.args(["-Copt-level=0", "-Cdebug-assertions=off"]);
    }
    cargo
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::sdk;

    #[test]
    fn a_new_project_is_built_with_the_same_variables() {
        let (_, config) = sdk::files("templates/common/dot-cargo/config.toml").next().unwrap();
        let config = str::from_utf8(config).unwrap();
        assert!(config.contains(&format!("LIBSQLITE3_FLAGS = \"{SQLITE_FLAGS}\"")));
        assert!(config.contains(&format!("RUST_MIN_STACK = \"{}\"", pipesmith_codegen::STACK_BYTES)));
    }
}
