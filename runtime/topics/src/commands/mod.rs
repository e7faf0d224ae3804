//! `produce`, `consume` and `topics`, and what they share with other commands on topics.

pub mod consume;
mod embedded;
mod location;
pub mod produce;
mod render;
mod size;
mod table;
#[cfg(test)]
mod tests;
pub mod topics;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

pub use lexopt;
use lexopt::{Parser, ValueExt};
pub use location::{Connect, Reading, Topics, Viewer, Writer, Writing, link, no_cluster, open, scheme};
use pipesmith_core::{Error, error};
use pipesmith_host::flags::RunFlags;
use size::Size;
pub use table::write_table;

pub struct Command {
    pub name: &'static str,
    pub help: &'static str,
    /// Reads the arguments, and writes data to the writer.
    pub run: fn(&mut Parser, &mut dyn Write) -> Result<(), Exit>,
}

/// Why a command did not run to its end.
#[derive(Debug)]
pub enum Exit {
    Help,
    Usage(String),
    Failed(Error),
}

impl Command {
    pub fn execute(&self, args: Vec<OsString>) -> ExitCode {
        let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let outcome = match (self.run)(&mut Parser::from_args(args), &mut out) {
            Err(Exit::Help) => writeln!(out, "{}", self.help).map_err(Exit::from),
            other => other,
        };
        let flushed = out.flush().map_err(Exit::from);
        let (complaint, status) = match outcome.and(flushed) {
            Ok(()) | Err(Exit::Help) => return ExitCode::SUCCESS,
            Err(Exit::Usage(problem)) => {
                (format!("{problem}\n\nFor the options, try `{} --help`.", self.name), 2)
            }
            Err(Exit::Failed(cause)) => (cause.to_string(), 1),
        };
        // With stderr gone, the status is all that is left to tell.
        let _ = writeln!(io::stderr(), "error: {complaint}");
        ExitCode::from(status)
    }
}

impl Exit {
    pub fn usage(problem: impl Display) -> Self {
        Self::Usage(problem.to_string())
    }

    /// What an argument that the command has no use for leads to.
    pub fn unexpected(argument: lexopt::Arg) -> Self {
        match argument {
            lexopt::Arg::Short('h') | lexopt::Arg::Long("help") => Self::Help,
            lexopt::Arg::Long("broker") => {
                Self::usage("this works only on embedded topics, not with --broker")
            }
            other => other.unexpected().into(),
        }
    }
}

impl From<Error> for Exit {
    fn from(cause: Error) -> Self {
        Self::Failed(cause)
    }
}

impl From<io::Error> for Exit {
    fn from(cause: io::Error) -> Self {
        Self::Failed(error!("cannot write to stdout: {cause}"))
    }
}

impl From<lexopt::Error> for Exit {
    fn from(problem: lexopt::Error) -> Self {
        Self::usage(problem)
    }
}

/// The data directory, by the same rules as a run's.
pub fn data_dir(flag: Option<OsString>) -> Result<PathBuf, Exit> {
    if RunFlags::default().broker().is_some() {
        return Err(Exit::usage("this works only on embedded topics, and PIPESMITH_BROKER is set"));
    }
    Ok(RunFlags { data_dir: flag.map(PathBuf::from), ..RunFlags::default() }.data_dir())
}

/// The value of the flag that was just read.
pub fn value<T: FromStr<Err: Display>>(parser: &mut Parser, flag: &str) -> Result<T, Exit> {
    let text = parser.value()?.string()?;
    text.parse().map_err(|cause| Exit::Usage(format!("{flag} can't be `{text}`: {cause}")))
}
