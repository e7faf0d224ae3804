//! `command`: runs a program for each message, from stdin to stdout.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::{panic, slice, thread};

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::limits::max_message_bytes;
use pipesmith_core::{Arena, Concurrency, Message, Result, Site, Value, bail, error};
use pipesmith_host::read_within;
use pipesmith_pipeline::{Batch, Processor};

use crate::{InPlace, edit_each};

pub struct Settings {
    pub name: Interpolation,
    pub args_mapping: Option<Mapping>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(settings.boxed())
}

impl Settings {
    fn execute(&self, message: &mut Message) -> Result<()> {
        let alone = slice::from_ref(&*message);
        let name = self.name.string(alone, 0).map_err(|error| error.context("name interpolation error"))?;
        let arguments = self.arguments(alone).map_err(|error| error.context("args mapping error"))?;
        let output = run(Command::new(&name).args(arguments), message.content());
        let (stdout, stderr) =
            output.map_err(|error| error.context(format_args!("execution error: {name}")))?;
        message.set_content(stdout);
        if !stderr.is_empty() {
            message.metadata.set(b"command_stderr", Value::String(&stderr));
        }
        Ok(())
    }

    fn arguments(&self, alone: &[Message]) -> Result<Vec<OsString>> {
        let Some(mapping) = self.args_mapping else { return Ok(Vec::new()) };
        let mapped = mapping.apply(alone, 0)?.ok_or_else(|| error!("the arguments were deleted"))?;
        Arena::with(|arena| {
            let items = mapped.document(arena)?.as_array()?.iter();
            items.map(|item| Ok(String::from_utf8_lossy(item.to_text(arena)?).into_owned().into())).collect()
        })
    }
}

/// Gives stdout and stderr. All three pipes move together, as a program may fill one before it reads another.
fn run(command: &mut Command, input: &[u8]) -> Result<(Vec<u8>, Vec<u8>)> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (stdout, stderr) = thread::scope(|scope| {
        // A program is free to leave its input unread.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        let stderr = scope.spawn(|| read_pipe(stderr));
        let stdout = read_pipe(stdout);
        if stdout.is_err() {
            child.kill().ok();
        }
        (stdout, stderr.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    let status = child.wait()?;
    let (stdout, stderr) = (stdout?, stderr?);
    if !status.success() {
        bail!("{status}: {}", String::from_utf8_lossy(&stderr));
    }
    Ok((stdout, stderr))
}

fn read_pipe(pipe: Option<impl Read>) -> Result<Vec<u8>> {
    let (Some(pipe), limit) = (pipe, max_message_bytes()) else { return Ok(Vec::new()) };
    read_within(pipe, limit)?
        .ok_or_else(|| error!("the program wrote more than {limit} bytes; raise --max-message-bytes"))
}

impl InPlace for Settings {
    fn apply(&self, batch: &mut Batch) {
        edit_each(batch, |message| self.execute(message));
    }

    fn concurrency(&self) -> Concurrency {
        let arguments = self.args_mapping.iter().map(|mapping| mapping.concurrency());
        arguments.fold(self.name.concurrency().max(Concurrency::Waits), Ord::max)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn more_than_a_pipe_holds_goes_both_ways() {
        let input = vec![b'x'; 1 << 20];
        let (stdout, stderr) = run(Command::new("sh").args(["-c", "cat; printf note >&2"]), &input).unwrap();
        assert!(stdout == input);
        assert_eq!(stderr, b"note");
    }

    #[test]
    fn a_failure_carries_stderr() {
        let error = run(Command::new("sh").args(["-c", "printf why >&2; exit 3"]), b"unread").unwrap_err();
        assert_eq!(error.to_string(), "exit status: 3: why");
    }
}
