//! The `rust` processor.

use pipesmith_core::{Message, Result, Site};
pub use pipesmith_guard::step;
use pipesmith_pipeline::{Batch, Processor};

pub struct Settings {
    pub name: &'static str,
    /// Decodes a payload, calls the user's function and encodes its result. `None` drops the message.
    pub call: fn(&[u8]) -> Result<Option<Vec<u8>>>,
    /// Whether it relies on a `schema`, which a flagged message may not fit.
    pub skips_flagged: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    pipesmith_guard::silence_caught_panics();
    Ok(Box::new(Operator { settings, site }))
}

struct Operator {
    settings: Settings,
    site: Site,
}

impl Operator {
    /// Whether the message is kept.
    fn apply(&self, message: &mut Message) -> bool {
        let Settings { name, call, skips_flagged } = self.settings;
        if skips_flagged && message.failure().is_some() {
            return true;
        }
        match pipesmith_guard::catch_panic(name, || call(message.content())) {
            Ok(None) => return false,
            Ok(Some(content)) => message.set_content(content),
            Err(error) => message.fail_at(error, self.site),
        }
        true
    }
}

impl Processor for Operator {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        self.process_chunk(&mut batch);
        out.extend(Some(batch).filter(|batch| !batch.is_empty()));
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        messages.retain_mut(|message| self.apply(message));
    }
}

#[cfg(test)]
mod tests {
    use pipesmith_core::bail;

    use super::*;

    #[test]
    fn errors_and_panics_flag_their_message_and_keep_its_content() {
        let call = |content: &[u8]| match content {
            b"drop" => Ok(None),
            b"fail" => bail!("no"),
            b"panic" => panic!("oh no"),
            other => Ok(Some(other.to_ascii_uppercase())),
        };
        let site = Site { name: "rust", label: "", path: "" };
        let operator = build(Settings { name: "shout", call, skips_flagged: false }, site).unwrap();
        let mut messages = ["drop", "fail", "panic", "hi"].map(Message::new).to_vec();
        operator.process_chunk(&mut messages);
        let errors =
            messages.iter().map(|message| message.failure().map(|failure| failure.error.to_string()));
        assert_eq!(
            errors.collect::<Vec<_>>(),
            [Some("no".into()), Some("shout panicked: oh no".into()), None]
        );
        assert_eq!(messages.iter().map(Message::content).collect::<Vec<_>>(), ["fail", "panic", "HI"]);
    }
}
