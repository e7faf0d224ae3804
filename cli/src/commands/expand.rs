use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::{self, Reading};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// The config [default: dataflow.yaml, then pipeline.yaml]
    file: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (graph, mut cx) = args.reading.check(&config::file_or_default(args.file)?)?;
    let generated = pipesmith_codegen::compile(graph, &mut cx);
    report::diagnostics(&mut cx)?;
    report::print(generated.source().text)
}
