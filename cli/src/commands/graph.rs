use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pipesmith_codegen::diagram::Diagram;

use crate::config::{self, Reading};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// The config [default: dataflow.yaml, then pipeline.yaml]
    file: Option<PathBuf>,
    /// The language to print it in
    #[arg(short, long, value_enum, default_value = "mermaid")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    Mermaid,
    Dot,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (graph, cx) = args.reading.check(&config::file_or_default(args.file)?)?;
    let diagram = Diagram::of(&graph, &cx);
    report::print(match args.format {
        Format::Mermaid => diagram.mermaid(),
        Format::Dot => diagram.dot(),
    })
}
