//! The flags of a built executable.

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::OnceLock;

use lexopt::Arg::{Long, Short};
use lexopt::{Parser, ValueExt};

use crate::log::Level;

const HELP: &str = "\
Runs the stream that this executable was built from.

Options:
      --data-dir DIR         Where embedded topics and state live [PIPESMITH_DATA_DIR, or .pipesmith]
      --broker ADDRESS       Keep them on kafka://HOST:PORT or fluvio://HOST:PORT instead [PIPESMITH_BROKER]
      --from-beginning       Start a source that has no saved offset at offset 0
      --drain                Exit once every source is read to its end
      --close-windows        With --drain, flush open windows first
      --http ADDRESS         Serve /ping, /ready, /version and /metrics on HOST:PORT
      --ui                   Serve a page that shows the graph at work [on 127.0.0.1, or with --http]
      --threads N            How many threads process messages [one for each CPU]
      --log-level LEVEL      off, fatal, error, warn, info, debug or trace
  -e, --env NAME=VALUE|FILE  Set a variable, or those of a .env file
      --max-message-bytes N  The largest message [268435456]
  -h, --help                 Print this help
  -V, --version              Print the version of Pipesmith that built it";

pub(crate) static CURRENT: OnceLock<RunFlags> = OnceLock::new();

static SERVES: OnceLock<Serves> = OnceLock::new();

/// What an executable has linked for `--http` and `--ui`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Serves {
    Endpoints,
    EndpointsAndUi,
}

/// Without this, those flags are wrong usage.
pub fn allow(serves: Serves) {
    SERVES.get_or_init(|| serves);
}

/// The flags that this process was started with.
pub fn current() -> &'static RunFlags {
    CURRENT.get_or_init(RunFlags::default)
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RunFlags {
    pub data_dir: Option<PathBuf>,
    pub broker: Option<String>,
    pub from_beginning: bool,
    pub drain: bool,
    pub close_windows: bool,
    pub http: Option<String>,
    pub ui: bool,
    pub threads: Option<usize>,
    pub log_level: Option<Level>,
    /// Each is `NAME=VALUE` or the path of a `.env` file.
    pub env: Vec<String>,
    pub max_message_bytes: Option<usize>,
}

/// Why the command line does not lead to a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usage {
    Help,
    Version,
    Wrong(String),
}

impl RunFlags {
    /// Parses the arguments that follow the program's name.
    pub fn parse(args: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Usage> {
        Self::from_parser(Parser::from_args(args))
    }

    fn from_parser(mut parser: Parser) -> Result<Self, Usage> {
        let mut flags = Self::default();
        while let Some(arg) = parser.next()? {
            match arg {
                Long("data-dir") => flags.data_dir = Some(parser.value()?.into()),
                Long("broker") => flags.broker = Some(parser.value()?.string()?),
                Long("from-beginning") => flags.from_beginning = true,
                Long("drain") => flags.drain = true,
                Long("close-windows") => flags.close_windows = true,
                Long("threads") => flags.threads = Some(positive(&mut parser, "--threads")?),
                Long("max-message-bytes") => {
                    flags.max_message_bytes = Some(positive(&mut parser, "--max-message-bytes")?);
                }
                Long("log-level" | "log.level") => {
                    let expected = "off, fatal, error, warn, info, debug or trace";
                    flags.log_level = Some(value(&mut parser, "--log-level", expected)?);
                }
                Short('e') | Long("env" | "env-file") => flags.env.push(parser.value()?.string()?),
                Long("http") if SERVES.get().is_some() => flags.http = Some(parser.value()?.string()?),
                Long("ui") if SERVES.get() == Some(&Serves::EndpointsAndUi) => flags.ui = true,
                Long(name @ ("http" | "ui")) => return Err(not_built_in(name)),
                Short('h') | Long("help") => return Err(Usage::Help),
                Short('V') | Long("version") => return Err(Usage::Version),
                _ => return Err(arg.unexpected().into()),
            }
        }
        if flags.close_windows && !flags.drain {
            return Err(Usage::Wrong("--close-windows needs --drain".to_owned()));
        }
        Ok(flags)
    }

    /// The address of the cluster that topics live on, if they are not embedded.
    pub fn broker(&self) -> Option<String> {
        self.broker
            .clone()
            .or_else(|| crate::env::var("PIPESMITH_BROKER"))
            .filter(|address| !address.is_empty())
    }

    /// The folder of embedded topics and state.
    pub fn data_dir(&self) -> PathBuf {
        let from_env =
            || crate::env::var("PIPESMITH_DATA_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from);
        self.data_dir.clone().or_else(from_env).unwrap_or_else(|| ".pipesmith".into())
    }
}

impl Usage {
    /// Prints it, and gives the status to exit with.
    pub fn report(&self) -> ExitCode {
        let printed = match self {
            Self::Help => writeln!(std::io::stdout(), "{HELP}"),
            Self::Version => writeln!(std::io::stdout(), "pipesmith {}", env!("CARGO_PKG_VERSION")),
            Self::Wrong(problem) => {
                // With stderr gone, the status is all that is left to tell.
                let _ = writeln!(std::io::stderr(), "error: {problem}\n\nFor the options, try --help.");
                return ExitCode::from(2);
            }
        };
        if printed.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

impl From<lexopt::Error> for Usage {
    fn from(error: lexopt::Error) -> Self {
        Self::Wrong(error.to_string())
    }
}

fn not_built_in(flag: &str) -> Usage {
    Usage::Wrong(format!("--{flag} is not built into this executable: build it with `--with {flag}`"))
}

fn positive(parser: &mut Parser, flag: &str) -> Result<usize, Usage> {
    value(parser, flag, "a whole number above 0").map(NonZeroUsize::get)
}

fn value<T: FromStr>(parser: &mut Parser, flag: &str, expected: &str) -> Result<T, Usage> {
    let text = parser.value()?.string()?;
    text.parse().map_err(|_| Usage::Wrong(format!("{flag} takes {expected}, not `{text}`")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<RunFlags, Usage> {
        RunFlags::parse(line.split_whitespace())
    }

    #[test]
    fn reads_every_flag() {
        let flags =
            parse("--data-dir d --drain --close-windows --threads=3 --log-level WARN -e A=1 -e f.env")
                .unwrap();
        let expected = RunFlags {
            data_dir: Some("d".into()),
            drain: true,
            close_windows: true,
            threads: Some(3),
            log_level: Some(Level::Warn),
            env: vec!["A=1".to_owned(), "f.env".to_owned()],
            ..RunFlags::default()
        };
        assert_eq!(flags, expected);
    }

    #[test]
    fn names_what_is_wrong() {
        let wrong = |problem: &str| Err(Usage::Wrong(problem.to_owned()));
        assert_eq!(parse("--threads 0"), wrong("--threads takes a whole number above 0, not `0`"));
        assert_eq!(parse("--close-windows"), wrong("--close-windows needs --drain"));
        assert_eq!(parse("--ui"), wrong("--ui is not built into this executable: build it with `--with ui`"));
        assert_eq!(parse("--drain -h"), Err(Usage::Help));
    }
}
