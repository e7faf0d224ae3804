//! Reads an input resource.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Context, Input, SharedInput, Sink};

pub fn build(input: SharedInput, _: Site) -> Result<Box<dyn Input>> {
    Ok(Box::new(Resource(input)))
}

struct Resource(SharedInput);

impl Input for Resource {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        pipesmith_host::lock(&self.0).run(to, context)
    }
}
