//! The `redis_streams` output.

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::headers::{Exclude, Filter};
use pipesmith_core::{Message, Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;
use redis::Cmd;

use super::{Writer, content};

settings! {
    stream: Interpolation,
    body_key: String,
    max_length: usize,
    max_in_flight: usize,
    metadata: Exclude,
    batching: Policy,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let server = settings.server()?;
    let Settings { stream, body_key, max_length, metadata, .. } = settings;
    let metadata = Filter::from(metadata);
    let entry = move |command: &mut Cmd, message: &Message| {
        if max_length > 0 {
            command.arg("MAXLEN").arg("~").arg(max_length);
        }
        command.arg("*");
        metadata.each(message, |key, value| {
            if key != body_key.as_bytes() {
                command.arg(key).arg(value);
            }
            Ok(())
        })?;
        content(command.arg(&body_key), message)
    };
    let writer = Writer { server, command: "xadd", target: ("stream", stream), arguments: Box::new(entry) };
    writer.output(settings.max_in_flight, settings.batching)
}
