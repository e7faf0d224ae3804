//! Writes lines to a program's standard input.

use std::process::{Child, Stdio};
use std::sync::Mutex;

use pipesmith_core::{Message, Result, Site, error};
use pipesmith_host::lock;
use pipesmith_pipeline::{Ack, Cause, Output};

use super::Codec;
use crate::program;

pub struct Settings {
    pub name: String,
    pub args: Vec<String>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Subprocess { settings, running: Mutex::new(None) }))
}

struct Subprocess {
    settings: Settings,
    running: Mutex<Option<Child>>,
}

impl Subprocess {
    /// A program that has stopped reading is started again by the next write.
    fn feed(&self, messages: &[Message]) -> Result<(), Cause> {
        let (Settings { name, args }, mut running) = (&self.settings, lock(&self.running));
        let start = || program::start(name, args, Stdio::piped(), std::io::stderr().into());
        let mut child = running.take().map_or_else(start, Ok).map_err(Cause::Permanent)?;
        let written = child.stdin.as_mut().map(|stdin| Codec::lines().write(messages, stdin));
        if let Some(Err(cause)) = written {
            let error =
                program::wait(name, child).err().unwrap_or_else(|| error!("cannot write to {name}: {cause}"));
            return Err(Cause::Transient(error));
        }
        *running = Some(child);
        Ok(())
    }
}

impl Output for Subprocess {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        match self.feed(&messages) {
            Ok(()) => ack.done(),
            Err(cause) => ack.refuse_all(&messages, &cause),
        }
    }

    fn close(&self) -> Result<()> {
        lock(&self.running).take().map_or(Ok(()), |child| program::wait(&self.settings.name, child))
    }
}
