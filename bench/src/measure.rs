//! Runs a program, and tells what it cost.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// In seconds. `cpu` is user and system time, of the program and all that it started.
#[derive(Clone, Copy)]
pub struct Time {
    pub cpu: f64,
    pub wall: f64,
}

/// A command line with its files. Without them it reads nothing, and its output is dropped.
#[derive(Clone, Default)]
pub struct Job {
    words: Vec<OsString>,
    input: Option<PathBuf>,
    output: Option<PathBuf>,
}

impl Job {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self::default().arg(program)
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    pub fn reading(self, path: &Path) -> Self {
        Self { input: Some(path.to_owned()), ..self }
    }

    pub fn writing(self, path: &Path) -> Self {
        Self { output: Some(path.to_owned()), ..self }
    }

    pub fn with_variable(self, name: &str, value: impl AsRef<OsStr>) -> Self {
        let mut setting = OsString::from(format!("{name}="));
        setting.push(value);
        self.under(Self::new("env").arg(setting))
    }

    pub fn on_cores(self, count: usize) -> Self {
        self.under(Self::new("taskset").arg("-c").arg(format!("0-{}", count - 1)))
    }

    fn under(self, wrapper: Self) -> Self {
        Self { words: [wrapper.words, self.words].concat(), ..self }
    }

    pub fn run(&self) -> Result<Time> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]);
        command.stdin(self.input.as_ref().map(File::open).transpose()?.map_or_else(Stdio::null, Stdio::from));
        // A file that was truncated is written to the disk as it closes, which would be timed too.
        let fresh = |path: &PathBuf| {
            File::create_new(path).or_else(|_| fs::remove_file(path).and_then(|()| File::create(path)))
        };
        let output = self.output.as_ref().map(fresh).transpose()?;
        command.stdout(output.map_or_else(Stdio::null, Stdio::from));
        let (cpu_before, started) = (children_cpu()?, Instant::now());
        let ended = command.output().with_context(|| format!("cannot run {}", self.words[0].display()))?;
        let wall = started.elapsed().as_secs_f64();
        ensure!(ended.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&ended.stderr));
        Ok(Time { cpu: children_cpu()? - cpu_before, wall })
    }

    /// Through GNU time, because a child of this program starts with this program's peak.
    pub fn peak_megabytes(self, report: &Path) -> Result<f64> {
        self.under(Self::new("time").args(["-f", "%M", "-o"]).arg(report)).run()?;
        Ok(fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0)
    }
}

fn children_cpu() -> Result<f64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The least time of each contender. They take turns, so that a slow spell hurts all alike.
pub fn best_of<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[Time; N]>,
) -> Result<[Time; N]> {
    let mut best = round()?;
    for _ in 1..rounds {
        for (best, time) in best.iter_mut().zip(round()?) {
            *best = Time { cpu: best.cpu.min(time.cpu), wall: best.wall.min(time.wall) };
        }
    }
    Ok(best)
}
