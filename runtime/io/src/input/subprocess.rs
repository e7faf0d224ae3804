//! Reads the lines that a program prints.

use std::process::Stdio;
use std::time::Duration;

use pipesmith_core::{Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink};

use super::scanning::scan_until;
use crate::program;
use crate::scanner::Limit;
use crate::scanner::lines::Lines;

const PAUSE_BEFORE_RESTART: Duration = Duration::from_millis(100);

pub struct Settings {
    pub name: String,
    pub args: Vec<String>,
    pub restart_on_exit: bool,
    pub max_buffer: Option<usize>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(settings))
}

impl Input for Settings {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let (to, lines) = (replaying(to, true), Lines::new(Limit::of("max_buffer", self.max_buffer)));
        loop {
            let (printed, stdout) = std::io::pipe()?;
            let mut child = program::start(&self.name, &self.args, Stdio::null(), stdout.into())?;
            let scanned = scan_until(context, &lines, printed, "", &|chunk, turn| {
                context.send_in_turn(&*to, chunk, turn, drop);
            });
            if !matches!(scanned, Ok(true)) || context.stop().requested() {
                child.kill().and_then(|()| child.wait())?;
                return scanned
                    .map(drop)
                    .map_err(|cause| cause.context(format_args!("cannot read {}", self.name)));
            }
            match program::wait(&self.name, child) {
                outcome if !self.restart_on_exit => return outcome,
                Err(cause) => log_error!("{cause}, and is started again"),
                Ok(()) => {}
            }
            if !context.stop().sleep(PAUSE_BEFORE_RESTART) {
                return Ok(());
            }
        }
    }
}
