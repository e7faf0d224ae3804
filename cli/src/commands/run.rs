use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args as _;
use pipesmith_codegen::Compilation;
use pipesmith_host::flags::{self, RunFlags, Serves, Usage};

use crate::build::{self, Profile};
use crate::config::{self, Reading};
use crate::part::Part;
use crate::watch;

#[derive(clap::Args)]
#[command(override_usage = "pipesmith run [OPTIONS] [FILE] [RUN FLAGS]", after_help = RUN_FLAGS)]
pub struct Args {
    /// The config [default: dataflow.yaml, then pipeline.yaml]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    config: Option<PathBuf>,
    /// Rebuild and restart when a source is saved; if the build fails, the old process keeps running
    #[arg(short, long, alias = "watcher")]
    watch: bool,
    #[arg(last = true, hide = true)]
    passed_on: Vec<OsString>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    profile: Profile,
}

const RUN_FLAGS: &str = "\
Other flags go to the executable: --data-dir DIR, --broker URL, --from-beginning, --drain, --close-windows,
--http ADDRESS, --ui, --threads N, --log-level LEVEL, -e NAME=VALUE, -e FILE and --max-message-bytes N.";

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { file, config, watch, passed_on, mut reading, profile } = args;
    // A mistyped flag should not wait for a build. A subcommand has flags of its own.
    let has_subcommand = passed_on.first().is_some_and(|word| !word.as_encoded_bytes().starts_with(b"-"));
    if has_subcommand {
        reading.with.extend(Part::for_topic_command(&passed_on));
    } else {
        match run_flags(&passed_on) {
            Ok(flags) => reading.with.extend(Part::for_run(&flags)),
            Err(usage) => return Ok(usage.report()),
        }
    }
    let file = config::file_or_default(file.or(config))?;
    let start = {
        let reading = reading.clone();
        move || reading.empty_compilation()
    };
    let build = move |cx: &mut Compilation| {
        let generated = pipesmith_codegen::compile(reading.check_in(cx, &file)?, cx);
        build::executable(&generated, cx, &profile)
    };
    if watch {
        return watch::run(start, build, &passed_on);
    }
    // The compilation may hold a temporary file, and nothing is dropped after `exec`.
    let executable = build(&mut start()?)?;
    Err(executable.exec(&passed_on))
}

/// As an executable with every part would parse them.
fn run_flags(words: &[OsString]) -> Result<RunFlags, Usage> {
    flags::allow(Serves::EndpointsAndUi);
    RunFlags::parse(words)
}

/// Whether a flag of the executable needs no further word, so that a `--drain` after it is still a flag.
fn stands_alone(flag: &OsString) -> bool {
    run_flags(&[flag.clone(), "--drain".into()]).is_ok_and(|flags| flags.drain)
}

/// The build's arguments, then `--`, then the executable's. The user may mix them in any order.
pub fn own_flags_first(words: &[OsString]) -> Vec<OsString> {
    let mut command = Args::augment_args(clap::Command::new("run"));
    command.build();
    let (mut own, mut passed_on) = (Vec::new(), Vec::new());
    let mut words = words.iter().cloned();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (known, has_value) = match (text.strip_prefix("--"), text.strip_prefix('-')) {
            (Some(""), _) => break,
            (Some(long), _) => {
                let name = long.split('=').next();
                let is_named = |known: &&clap::Arg| {
                    known.get_long() == name
                        || known.get_all_aliases().into_iter().flatten().any(|alias| Some(alias) == name)
                };
                (command.get_arguments().find(is_named), long.contains('='))
            }
            (_, Some(short)) if !short.is_empty() => (
                command.get_arguments().find(|known| known.get_short() == short.chars().next()),
                short.len() > 1,
            ),
            _ => {
                own.push(word);
                continue;
            }
        };
        let takes_value =
            known.map_or_else(|| !stands_alone(&word), |known| known.get_action().takes_values());
        let side = if known.is_some() { &mut own } else { &mut passed_on };
        side.push(word);
        side.extend(words.by_ref().take(usize::from(takes_value && !has_value)));
    }
    passed_on.extend(words);
    [own, vec!["--".into()], passed_on].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_go_to_their_side_in_any_order() {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        assert_eq!(
            own_flags_first(&words("--drain --watcher a.yaml -e A=1 --debug --threads=2 -s x=1 -- topics")),
            words("--watcher a.yaml --debug -s x=1 -- --drain -e A=1 --threads=2 topics")
        );
        for flag in ["--from-beginning", "--close-windows", "--ui", "--http :1", "--data-dir d", "-e f.env"] {
            assert_eq!(
                own_flags_first(&words(&format!("{flag} a.yaml"))),
                words(&format!("a.yaml -- {flag}"))
            );
        }
    }
}
