//! Writes to standard output.

use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Mutex;

use pipesmith_core::{Message, Result, Site, error};
use pipesmith_host::lock;
use pipesmith_pipeline::{Ack, Cause, Output};

use super::Codec;

/// One for every `stdout` in the config, so that their messages never mingle.
static WRITING: Mutex<()> = Mutex::new(());

pub struct Settings {
    pub codec: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    pipesmith_metrics::progress::yield_to_stdout();
    // `Stdout` would search every chunk for line ends.
    let file = File::from(std::io::stdout().as_fd().try_clone_to_owned()?);
    Ok(Box::new(Stdout { codec: settings.codec.parse()?, file }))
}

struct Stdout {
    codec: Codec,
    file: File,
}

impl Output for Stdout {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let writing = lock(&WRITING);
        let written = self.codec.write(&messages, &mut &self.file);
        drop(writing);
        match written {
            Ok(()) => ack.done(),
            Err(cause) => {
                ack.refuse_all(&messages, &Cause::Permanent(error!("cannot write to stdout: {cause}")))
            }
        }
    }

    fn may_ask_again(&self) -> bool {
        false
    }
}
