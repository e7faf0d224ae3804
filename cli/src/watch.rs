//! `run --watch`: builds on one thread whenever a source changes, and swaps the process on another.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::AsFd;
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use pipesmith_codegen::{Compilation, STACK_BYTES};
use pipesmith_host::flags::RunFlags;
use pipesmith_host::stop;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempPath;

use crate::build::Executable;
use crate::report;

/// A config has few sources, and polling them works on every file system and with every editor.
const POLL: Duration = Duration::from_millis(100);

/// Runs what `build` makes until a signal comes. Each build gets a fresh compilation from `start`.
pub fn run(
    start: impl Fn() -> Result<Compilation> + Send + 'static,
    build: impl Fn(&mut Compilation) -> Result<Executable> + Send + 'static,
    args: &[OsString],
) -> Result<ExitCode> {
    pipesmith_host::start(&RunFlags::default()).map_err(|cause| anyhow!("{cause}"))?;
    let (sender, builds) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || keep_building(start, build, &sender).map_err(report::failure))?;
    let mut process = Process { args, child: None, stdin: Rewindable::stdin() };
    let watched = keep_running(&builds, &mut process);
    let status = process.stop()?;
    watched?;
    Ok(if status.is_none_or(|status| status.success()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Sends each new executable, or `None` for a build that failed.
fn keep_building(
    start: impl Fn() -> Result<Compilation>,
    build: impl Fn(&mut Compilation) -> Result<Executable>,
    builds: &Sender<Option<TempPath>>,
) -> Result<()> {
    loop {
        let mut cx = start()?;
        let built = build(&mut cx).and_then(Executable::detach);
        // Ctrl-C ends Cargo too, which is no failure to report.
        if stop::requested() || builds.send(built.map_err(report::failure).ok()).is_err() {
            return Ok(());
        }
        let changed = loop {
            thread::sleep(POLL);
            if let Some(path) = cx.inputs.changed() {
                break path;
            }
        };
        eprintln!("Rebuilding, as {} has changed", changed.display());
        // Some editors save in several steps.
        thread::sleep(POLL);
    }
}

fn keep_running(builds: &Receiver<Option<TempPath>>, process: &mut Process) -> Result<()> {
    loop {
        let built = builds.recv_timeout(POLL);
        if stop::requested() {
            return Ok(());
        }
        if let Some(status) = process.ended()? {
            eprintln!("The run ended ({status}); waiting for a change");
        }
        match built {
            Ok(Some(executable)) => process.replace(&executable)?,
            Ok(None) if process.child.is_some() => eprintln!("The build failed; the last one keeps running"),
            Ok(None) => eprintln!("The build failed; waiting for a change"),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => bail!("cannot go on watching"),
        }
    }
}

/// The executable that is running, if one is.
struct Process<'a> {
    args: &'a [OsString],
    child: Option<Child>,
    stdin: Option<Rewindable>,
}

impl Process<'_> {
    /// The old one ends first, as it may hold a port or the data directory.
    fn replace(&mut self, executable: &TempPath) -> Result<()> {
        self.stop()?;
        if stop::requested() {
            return Ok(());
        }
        self.stdin.as_mut().map_or(Ok(()), Rewindable::rewind).context("cannot read stdin again")?;
        let child = Command::new(executable).args(self.args).spawn().context("cannot run the executable")?;
        self.child = Some(child);
        Ok(())
    }

    /// Lets it finish what it has read.
    fn stop(&mut self) -> io::Result<Option<ExitStatus>> {
        let Some(mut child) = self.child.take() else { return Ok(None) };
        kill_process(Pid::from_child(&child), Signal::TERM)?;
        child.wait().map(Some)
    }

    /// Its status, the first time that it is found to have ended by itself.
    fn ended(&mut self) -> io::Result<Option<ExitStatus>> {
        let status = self.child.as_mut().map(Child::try_wait).transpose()?.flatten();
        Ok(status.inspect(|_| self.child = None))
    }
}

/// A stdin that is a file, such as a sample, which each new executable reads from the same place.
struct Rewindable {
    file: File,
    start: u64,
}

impl Rewindable {
    fn stdin() -> Option<Self> {
        let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
        let start = file.stream_position().ok()?;
        file.metadata().ok()?.is_file().then_some(Self { file, start })
    }

    fn rewind(&mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.start)).map(drop)
    }
}
