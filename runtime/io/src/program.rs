//! Child processes.

use std::process::{Child, Command, Stdio};

use pipesmith_core::{Result, bail, error};

/// Starts a program that shares our stderr.
pub(crate) fn start(name: &str, args: &[String], stdin: Stdio, stdout: Stdio) -> Result<Child> {
    let started = Command::new(name).args(args).stdin(stdin).stdout(stdout).spawn();
    started.map_err(|cause| error!("cannot run {name}: {cause}"))
}

pub(crate) fn wait(name: &str, mut child: Child) -> Result<()> {
    let status = child.wait()?;
    if !status.success() {
        bail!("{name} failed ({status})");
    }
    Ok(())
}
