//! Child processes.

use std::process::{Child, Command, Stdio};

use pipesmith_core::{Result, bail, error};

/// Starts a program that shares our stderr and sees the variables of `-e`.
pub(crate) fn start(name: &str, args: &[String], stdin: Stdio, stdout: Stdio) -> Result<Child> {
    let mut command = Command::new(name);
    command.args(args).envs(pipesmith_host::env::overrides().iter().cloned()).stdin(stdin).stdout(stdout);
    command.spawn().map_err(|cause| error!("cannot run {name}: {cause}"))
}

pub(crate) fn wait(name: &str, mut child: Child) -> Result<()> {
    let status = child.wait()?;
    if !status.success() {
        bail!("{name} failed ({status})");
    }
    Ok(())
}
