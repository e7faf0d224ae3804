//! The `redis_pubsub` output.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;

use super::{Writer, content};

settings! {
    channel: Interpolation,
    max_in_flight: usize,
    batching: Policy,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let server = settings.server()?;
    let target = ("channel", settings.channel);
    let writer = Writer { server, command: "publish", target, arguments: Box::new(content) };
    writer.output(settings.max_in_flight, settings.batching)
}
