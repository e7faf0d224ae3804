//! The `redis_list` output.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;

use super::{Writer, content};

settings! {
    key: Interpolation,
    max_in_flight: usize,
    batching: Policy,
    command: Push,
}

pipesmith_core::choices! {
    pub enum Push { Right = "rpush", Left = "lpush" }
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    let server = settings.server()?;
    let command = settings.command.as_str();
    let writer = Writer { server, command, target: ("key", settings.key), arguments: Box::new(content) };
    writer.output(settings.max_in_flight, settings.batching)
}
