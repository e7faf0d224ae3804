use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::build::{self, Profile};
use crate::config::{self, Part, Reading};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

/// Build a config if it has changed, then run it
#[derive(Parser)]
#[command(name = "pipesmith run", after_help = RUN_FLAGS)]
struct Own {
    /// [default: dataflow.yaml, then pipeline.yaml]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    config: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    profile: Profile,
}

const RUN_FLAGS: &str = "\
Other flags go to the executable: --data-dir DIR, --broker URL, --from-beginning, --drain, --close-windows,
--threads N, --log-level LEVEL, -e NAME=VALUE, -e FILE and --max-message-bytes N.";

/// The executable's flags that are not followed by a value.
const SWITCHES: [&str; 4] = ["--from-beginning", "--drain", "--close-windows", "--ui"];

pub fn run(args: Args) -> Result<ExitCode> {
    let (own, passed_on) = sort_out(args.words);
    let mut own = Own::parse_from([OsString::from("pipesmith run")].into_iter().chain(own));
    own.reading.with.extend(Part::for_broker(&passed_on));
    let (graph, mut cx) = own.reading.check(&config::file_or_default(own.file.or(own.config))?)?;
    let generated = pipesmith_codegen::compile(graph, &mut cx);
    Err(build::executable(&generated, &mut cx, &own.profile)?.exec(&passed_on))
}

/// Parts the build's arguments from the executable's, which may come in any order.
fn sort_out(words: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let mut command = Own::command();
    command.build();
    let (mut own, mut passed_on) = (Vec::new(), Vec::new());
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (known, has_value) = match (text.strip_prefix("--"), text.strip_prefix('-')) {
            (Some(""), _) => break,
            (Some(long), _) => {
                let name = long.split('=').next();
                (command.get_arguments().find(|known| known.get_long() == name), long.contains('='))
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
            known.map_or(!SWITCHES.contains(&&*text), |known| known.get_action().takes_values());
        let side = if known.is_some() { &mut own } else { &mut passed_on };
        side.push(word);
        side.extend(words.by_ref().take(usize::from(takes_value && !has_value)));
    }
    passed_on.extend(words);
    (own, passed_on)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_go_to_their_side_in_any_order() {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let (own, passed_on) = sort_out(words("--drain a.yaml -e A=1 --debug --threads=2 -s x=1 -- topics"));
        assert_eq!(own, words("a.yaml --debug -s x=1"));
        assert_eq!(passed_on, words("--drain -e A=1 --threads=2 topics"));
    }
}
