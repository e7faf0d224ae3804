//! Reads standard input.

use std::fs::File;
use std::os::fd::AsFd;

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink};

use super::scanning::scan_until;
use crate::scanner::Scanner;

pub struct Settings {
    pub scanner: Box<dyn Scanner>,
    pub auto_replay_nacks: bool,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(settings))
}

impl Input for Settings {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let to = replaying(to, self.auto_replay_nacks);
        // `Stdin` has a buffer, whose content waiting for readiness would overlook.
        let stdin = File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
        pipesmith_metrics::progress::expect(stdin.metadata().map_or(0, |redirected| redirected.len()));
        let scanned = scan_until(context, &*self.scanner, stdin, "", &|chunk, turn| {
            context.send_in_turn(&*to, chunk, turn, drop);
        });
        scanned.map(drop).map_err(|cause| cause.context("cannot read stdin"))
    }
}
