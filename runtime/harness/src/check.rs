//! What a case may expect of a message.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Arena, Message, Result, bail, error, json};

use crate::difference::{Extra, differences, shown};

pub enum Check {
    /// A mapping that must give `true`, and what to call it if it doesn't.
    Holds(Mapping, &'static str),
    Content(&'static [u8]),
    Json(&'static [u8]),
    JsonWithin(&'static [u8]),
    /// A JSON object, each of whose keys the metadata must have.
    Metadata(&'static [u8]),
}

impl Check {
    pub(crate) fn run(&self, message: &Message) -> Result<()> {
        let received = String::from_utf8_lossy(message.content());
        match *self {
            Self::Holds(mapping, name) => match mapping.check(std::slice::from_ref(message), 0) {
                Ok(true) => Ok(()),
                Ok(false) => bail!("{name} doesn't hold\n  received: {received}"),
                Err(cause) => Err(cause.context(name)),
            },
            Self::Content(expected) if expected == &message.content()[..] => Ok(()),
            Self::Content(expected) => {
                let expected = String::from_utf8_lossy(expected);
                // Quoted where the two could look alike.
                if expected.trim() == received.trim() || expected.contains('\n') || received.contains('\n') {
                    bail!("the content differs\n  expected: {expected:?}\n  received: {received:?}")
                }
                bail!("the content differs\n  expected: {expected}\n  received: {received}")
            }
            Self::Json(expected) => same_json(expected, message, Extra::Refused),
            Self::JsonWithin(expected) => same_json(expected, message, Extra::Allowed),
            Self::Metadata(expected) => has_metadata(expected, message),
        }
    }
}

fn same_json(expected: &[u8], message: &Message, extra: Extra) -> Result<()> {
    let arena = Arena::new();
    let expected =
        json::parse(expected, &arena).map_err(|cause| cause.context("what is expected is not JSON"))?;
    let received = json::parse(message.content(), &arena).map_err(|_| {
        error!("the content is not JSON\n  received: {}", String::from_utf8_lossy(message.content()))
    })?;
    match &differences("root", expected, received, extra)[..] {
        [] => Ok(()),
        found => bail!("the JSON differs\n  {}", found.join("\n  ")),
    }
}

fn has_metadata(expected: &[u8], message: &Message) -> Result<()> {
    let arena = Arena::new();
    for entry in json::parse(expected, &arena)?.as_object()? {
        let (key, expected) = (String::from_utf8_lossy(entry.key), shown(entry.value));
        match message.metadata.get(entry.key, &arena) {
            Some(received) if entry.value.equals(received) => {}
            Some(received) => bail!("@{key}: expected {expected}, received {}", shown(received)),
            None => bail!("@{key}: expected {expected}, and it is not set"),
        }
    }
    Ok(())
}
