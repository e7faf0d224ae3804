//! `produce`, `consume`, `topics` and `state`, which every dataflow's executable has too.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::build::{self, Profile};
use crate::config::Reading;
use crate::part::Part;
use crate::report::Reported;

const NO_SERVICES: &str =
    "{apiVersion: 0.6.0, meta: {name: topics, version: 0.1.0, namespace: pipesmith}, services: {}}";

/// A cluster's client takes long to compile, so this command has none. It builds an empty dataflow
/// that has one, the first time that it is needed.
pub fn run(name: &str, args: Vec<OsString>) -> Result<ExitCode> {
    let Some(part) = Part::for_topic_command(&args).filter(|_| name != "state") else {
        return Ok(pipesmith_dataflow::command(name, args));
    };
    let mut reading = Reading::default();
    reading.with.push(part);
    let mut cx = reading.compilation()?;
    let file = cx.sources.add(Path::new("dataflow.yaml"), NO_SERVICES, false);
    let graph = pipesmith_codegen::check_text(&file, &mut cx).ok_or(Reported)?;
    let generated = pipesmith_codegen::compile(graph, &mut cx);
    let executable = build::executable(&generated, &mut cx, &Profile::quickest())?;
    Err(executable.exec(&[vec![name.into()], args].concat()))
}
