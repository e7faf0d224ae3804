//! The `pipesmith` command: argument parsing, and driving Cargo.

mod build;
mod commands;
mod config;
mod part;
mod report;
mod templates;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

const FIRST_STEPS: &str = "\
To begin, in a folder with a pipeline.yaml or a dataflow.yaml:
  pipesmith check           find its mistakes, in milliseconds
  pipesmith run             build it and run it
  pipesmith build -o flow   write the executable, to copy to where it will run";

/// Compiles a Benthos pipeline or an SDF dataflow into a small static executable.
#[derive(Parser)]
#[command(name = "pipesmith", version, after_help = FIRST_STEPS)]
enum Command {
    /// Run every check that needs no Rust compiler
    #[command(visible_alias = "lint")]
    Check(commands::check::Args),
    /// Compile a config into a static executable
    Build(commands::build::Args),
    /// Build a config if it has changed, then run it
    Run(commands::run::Args),
    /// Run the unit tests in, or beside, pipelines
    Test(commands::test::Args),
    /// Work with config templates
    #[command(subcommand)]
    Template(commands::template::Action),
    /// Start a Cargo project around a config
    New(commands::new::Args),
    /// Write the lines of stdin to a topic
    Produce(Forwarded),
    /// Print a topic's records
    Consume(Forwarded),
    /// List, create, delete and limit topics
    Topics(Forwarded),
    /// List and query the state of services
    State(Forwarded),
    /// Print the Rust that a config compiles to
    Expand(commands::expand::Args),
    /// Print a config's graph, in Mermaid or DOT
    Graph(commands::graph::Args),
    /// List the components, functions and methods
    List(commands::list::Args),
    /// Print a JSON Schema of pipeline files, for editors
    Schema,
    /// Try a Bloblang mapping on the lines of stdin
    Blobl(commands::blobl::Args),
    /// Print a `types:` block that fits sample records
    Infer(commands::infer::Args),
    /// Show or clear the build cache
    Cache(commands::cache::Args),
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    #[command(hide = true)]
    Man { folder: PathBuf },
}

// The arguments of a command that built executables have too, and that parses them itself.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    /// Give --help to list them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

fn main() -> ExitCode {
    let command = Command::parse_from(arguments());
    let worker =
        std::thread::Builder::new().stack_size(pipesmith_codegen::STACK_BYTES).spawn(|| execute(command));
    match worker.map(|worker| worker.join()) {
        Ok(Ok(result)) => result.unwrap_or_else(report::failure),
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(error) => report::failure(error.into()),
    }
}

/// The command line, in the form that clap can parse.
fn arguments() -> Vec<OsString> {
    let words: Vec<_> = std::env::args_os().collect();
    match &words[..] {
        // Only a forwarded command itself knows its flags.
        [program, help, name] if help == "help" && name != "help" => {
            vec![program.clone(), name.clone(), "--help".into()]
        }
        [_, run, rest @ ..] if run == "run" => [&words[..2], &commands::run::own_flags_first(rest)].concat(),
        _ => words,
    }
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Check(args) => commands::check::run(args),
        Command::Build(args) => commands::build::run(args),
        Command::Run(args) => commands::run::run(args),
        Command::Test(args) => commands::test::run(args),
        Command::Template(action) => commands::template::run(action),
        Command::New(args) => commands::new::run(args),
        Command::Produce(Forwarded { args }) => commands::topics::run("produce", args),
        Command::Consume(Forwarded { args }) => commands::topics::run("consume", args),
        Command::Topics(Forwarded { args }) => commands::topics::run("topics", args),
        Command::State(Forwarded { args }) => commands::topics::run("state", args),
        Command::Expand(args) => commands::expand::run(args),
        Command::Graph(args) => commands::graph::run(args),
        Command::List(args) => commands::list::run(args),
        Command::Schema => report::print(format_args!("{:#}\n", pipesmith_codegen::reference::json_schema())),
        Command::Blobl(args) => commands::blobl::run(args),
        Command::Infer(args) => commands::infer::run(args),
        Command::Cache(args) => commands::cache::run(args),
        Command::Completions { shell } => commands::manual::completions(Command::command(), shell),
        Command::Man { folder } => commands::manual::man_pages(Command::command(), &folder),
    }
}
