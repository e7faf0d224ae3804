use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pipesmith_codegen::Compilation;

use crate::{config, report, templates};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Check templates, and run the tests in them
    Lint {
        /// Files that each define a template
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

pub fn run(Action::Lint { files }: Action) -> Result<ExitCode> {
    let mut cx = Compilation::default();
    templates::load(&config::expand_globs(&files)?, &mut cx)?;
    pipesmith_codegen::templates::run_tests(&mut cx);
    report::diagnostics(&mut cx)?;
    Ok(ExitCode::SUCCESS)
}
