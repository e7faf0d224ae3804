//! What the command says: data on stdout, everything else on stderr.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Result;
use pipesmith_codegen::Compilation;

/// A failure whose errors have been shown already.
#[derive(Debug)]
pub struct Reported;

impl Display for Reported {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the config has errors")
    }
}

impl std::error::Error for Reported {}

pub fn failure(error: anyhow::Error) -> ExitCode {
    if !error.is::<Reported>() {
        eprintln!("error: {error:#}");
    }
    ExitCode::FAILURE
}

/// Shows and clears what the compiler has to say, and fails if any of it is an error.
pub fn diagnostics(cx: &mut Compilation) -> Result<()> {
    let colour =
        io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    eprint!("{}", cx.render(colour));
    cx.diagnostics.clear();
    if cx.error_count() > 0 { Err(Reported.into()) } else { Ok(()) }
}

/// Prints a command's result. A reader that stops early, such as `head`, is no failure.
pub fn print(data: impl Display) -> Result<ExitCode> {
    match write!(io::stdout().lock(), "{data}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
