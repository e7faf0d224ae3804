//! Stands before an output that has a `schema`, and refuses flagged and unfit messages for good.

use pipesmith_core::{Arena, Message, Result, Site};
use pipesmith_pipeline::output::forward;
use pipesmith_pipeline::{Ack, Cause, Output};

use crate::Schema;

pub struct Settings {
    /// Absent where the compiler has shown that every unflagged message fits.
    pub schema: Option<&'static Schema>,
    pub output: Box<dyn Output>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Guarded { settings, site }))
}

struct Guarded {
    settings: Settings,
    site: Site,
}

impl Guarded {
    fn admit(&self, message: &Message, arena: &Arena) -> Result<()> {
        if let Some(failure) = message.failure() {
            return Err(failure.error.clone().context("an output with a `schema` takes no flagged message"));
        }
        self.settings.schema.map_or(Ok(()), |schema| schema.check_json(message.content(), arena))
    }
}

impl Output for Guarded {
    fn write(&self, mut messages: Vec<Message>, ack: Ack) {
        let mut arena = Arena::new();
        messages.retain(|message| {
            arena.reset();
            let Err(error) = self.admit(message, &arena) else { return true };
            ack.refuse(message.origin, Cause::Permanent(error.context(self.site.path)));
            false
        });
        forward(&*self.settings.output, messages, ack);
    }

    fn may_ask_again(&self) -> bool {
        self.settings.output.may_ask_again()
    }

    fn drain(&self) {
        self.settings.output.drain();
    }

    fn close(&self) -> Result<()> {
        self.settings.output.close()
    }
}
