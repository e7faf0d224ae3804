//! The way in, for a built executable and for the `pipesmith` command.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use pipesmith_core::{Result, Site, error};
use pipesmith_host::flags::{RunFlags, Usage};
use pipesmith_host::stop::{self, Stop};
use pipesmith_host::{log, owner};
use pipesmith_metrics::run::summarised;
use pipesmith_metrics::{Meter, Role};
use pipesmith_topics::commands::{self, Command, Connect, consume, produce, topics};

use crate::describe::Dataflow;
use crate::engine::embedded;
use crate::state_command;

const COMMANDS: [Command; 4] = [produce::COMMAND, consume::COMMAND, topics::COMMAND, state_command::COMMAND];

const BROKER: Site = Site { name: "broker", label: "", path: "broker" };

const COMMANDS_HELP: &str = "
Commands, each with a --help of its own:
  produce  Write lines to a topic
  consume  Print a topic's records
  topics   List, create, delete and limit topics
  state    List and query services' state";

/// A kind of cluster that an executable can run on.
pub struct Cluster {
    /// What its addresses start with.
    pub scheme: &'static str,
    /// Opens the topics at an address, for the commands.
    pub connect: Connect,
    pub run: fn(Dataflow, address: &str, &RunFlags, &Stop) -> Result<()>,
}

/// The `main` of a dataflow's executable. `assemble` is called once the flags have been applied.
pub fn main(assemble: fn() -> Result<Dataflow>) -> ExitCode {
    start(assemble, &[])
}

/// As [`main`], for an executable that takes `--broker`.
pub fn main_with(assemble: fn() -> Result<Dataflow>, clusters: &[Cluster]) -> ExitCode {
    commands::link(clusters.iter().map(|cluster| (cluster.scheme, cluster.connect)));
    start(assemble, clusters)
}

fn start(assemble: fn() -> Result<Dataflow>, clusters: &[Cluster]) -> ExitCode {
    let mut args: Vec<OsString> = std::env::args_os().skip(1).collect();
    if let Some(command) = args.first().and_then(|name| find(name.to_str()?)) {
        return command.execute(args.split_off(1));
    }
    match RunFlags::parse(args).map(|flags| run(assemble, clusters, &flags)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(cause)) => {
            log::fatal(&cause);
            ExitCode::FAILURE
        }
        Err(Usage::Help) => {
            let status = Usage::Help.report();
            writeln!(std::io::stdout(), "{COMMANDS_HELP}").map_or(ExitCode::FAILURE, |()| status)
        }
        Err(usage) => usage.report(),
    }
}

/// Runs `produce`, `consume`, `topics` or `state` with the arguments that follow its name.
pub fn command(name: &str, args: Vec<OsString>) -> ExitCode {
    match find(name) {
        Some(command) => command.execute(args),
        None => Usage::Wrong(format!("there is no command {name}")).report(),
    }
}

fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name)
}

fn run(assemble: fn() -> Result<Dataflow>, clusters: &[Cluster], flags: &RunFlags) -> Result<()> {
    pipesmith_host::start(flags)?;
    pipesmith_guard::silence_caught_panics();
    // What a step prints belongs in the log.
    rustix::stdio::dup2_stdout(std::io::stderr())
        .map_err(|cause| error!("cannot redirect stdout: {cause}"))?;
    let dataflow = assemble()?;
    let Some(address) = flags.broker() else {
        return summarised(|| embedded::run(dataflow, flags, stop::process()));
    };
    let cluster = clusters.iter().find(|cluster| cluster.scheme == commands::scheme(&address));
    let run = cluster.ok_or_else(|| commands::no_cluster(&address))?.run;
    // The run's connections report to this meter, which `/ready` shows.
    Meter::at(Role::Broker, BROKER);
    summarised(|| owner::within(Some(BROKER), || run(dataflow, &address, flags, stop::process())))
}
