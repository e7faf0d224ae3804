use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::config::{self, Reading};
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// The configs [default: dataflow.yaml, then pipeline.yaml]
    files: Vec<PathBuf>,
    /// `json` prints an array of diagnostics on stdout
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let files = if args.files.is_empty() { vec![config::file_or_default(None)?] } else { args.files };
    let mut cx = args.reading.compilation()?;
    for file in &files {
        pipesmith_codegen::check(file, &mut cx);
    }
    if args.format == Format::Json {
        let found: serde_json::Value =
            cx.diagnostics.drain(..).map(|found| found.to_json(&cx.sources)).collect();
        report::print(format_args!("{found:#}\n"))?;
    }
    report::diagnostics(&mut cx)?;
    if std::io::stderr().is_terminal() {
        files.iter().for_each(|file| eprintln!("{} has no errors", file.display()));
    }
    Ok(ExitCode::SUCCESS)
}
