//! No buffer: the input waits for the processors.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Buffer, Context, Sink};

pub fn build((): (), _: Site) -> Result<Box<dyn Buffer>> {
    Ok(Box::new(Direct))
}

struct Direct;

impl Buffer for Direct {
    fn connect(self: Box<Self>, to: Sink, _: &Context) -> Result<Sink> {
        Ok(to)
    }
}
