//! `subprocess`: passes each message through one long-lived program, which is restarted if it exits.

mod codec;
mod program;

use std::sync::Mutex;

pub use codec::Codec;
use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_host::lock;
use pipesmith_pipeline::{Batch, Processor};
use program::Program;

use crate::{InPlace, edit_each};

pub struct Settings {
    pub name: String,
    pub args: Vec<String>,
    pub max_buffer: usize,
    pub codec_send: Codec,
    pub codec_recv: Codec,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let program = Mutex::new(Some(Program::start(&settings)?));
    Ok(Subprocess { settings, program }.boxed())
}

struct Subprocess {
    settings: Settings,
    program: Mutex<Option<Program>>,
}

impl Subprocess {
    fn reply_to(&self, content: &[u8]) -> Result<Vec<u8>> {
        let mut slot = lock(&self.program);
        slot.take_if(|program| !program.is_usable());
        let program = match &mut *slot {
            Some(program) => program,
            None => slot.insert(Program::start(&self.settings)?),
        };
        let codec = self.settings.codec_send;
        let mut exchange = |payload| program.exchange(&codec.frame(payload)?);
        let Codec::Lines = codec else { return exchange(content) };
        // Each line is an exchange of its own, and a final newline is kept without being sent.
        let lines = content.strip_suffix(b"\n").unwrap_or(content);
        let mut reply =
            lines.split(|&byte| byte == b'\n').map(exchange).collect::<Result<Vec<_>>>()?.join(&b'\n');
        reply.extend_from_slice(&content[lines.len()..]);
        Ok(reply)
    }
}

impl InPlace for Subprocess {
    fn apply(&self, batch: &mut Batch) {
        edit_each(batch, |message| self.reply_to(message.content()).map(|reply| message.set_content(reply)));
    }

    fn concurrency(&self) -> Concurrency {
        Concurrency::Ordered
    }

    fn close(&self) {
        lock(&self.program).take();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::testing::{SITE, run};

    #[test]
    fn one_program_serves_every_line_and_is_restarted_after_an_exit() {
        let script =
            r#"n=0; while read -r line; do [ "$line" = quit ] && exit; n=$((n + 1)); echo "$n$line"; done"#;
        let (name, args) = ("sh".to_owned(), vec!["-c".to_owned(), script.to_owned()]);
        let settings =
            Settings { name, args, max_buffer: 64, codec_send: Codec::Lines, codec_recv: Codec::Lines };
        assert_eq!(run(&*build(settings, SITE).unwrap(), "a b\nc\n|quit|d"), "1a 2b\n3c\n|quit!|1d");
    }
}
