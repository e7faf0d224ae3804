//! Builds the mappings of config templates, so that the compiler can run them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use pipesmith_codegen::{Compilation, templates};

use crate::build::{self, Profile};
use crate::report::{self, Reported};

pub fn load(files: &[PathBuf], cx: &mut Compilation) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    for file in files {
        templates::load(file, cx);
    }
    let graph = templates::renderer(cx);
    report::diagnostics(cx)?;
    let generated = pipesmith_codegen::compile(graph.ok_or(Reported)?, cx);
    let renderer = build::executable(&generated, cx, &Profile::quickest())?.detach()?;
    cx.templates.render = Some(Box::new(move |line| ask(&renderer, line).map_err(|cause| cause.to_string())));
    Ok(())
}

/// The renderer reads the whole line before it writes, so the pipes can't block one another.
fn ask(renderer: &Path, line: &str) -> std::io::Result<String> {
    let mut command = Command::new(renderer);
    let mut child =
        command.args(["--log-level", "off"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    writeln!(child.stdin.take().expect("it is piped"), "{line}")?;
    Ok(String::from_utf8_lossy(&child.wait_with_output()?.stdout).into_owned())
}
