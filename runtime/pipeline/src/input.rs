//! Inputs and buffers.

use std::sync::Arc;

use pipesmith_core::{Concurrency, Result};

use crate::stage::Stage;
use crate::{Context, Processors, Sink};

pub trait Input: Send {
    /// Writes chunks to `to` until the source ends or `context` asks for a stop. It returns without
    /// waiting for acknowledgements, and reads afresh if it is called again.
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()>;

    /// Called once every chunk is settled: the time to commit positions and disconnect.
    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

pub trait Buffer: Send {
    /// Gives the sink that the input writes to, and that feeds `to`.
    fn connect(self: Box<Self>, to: Sink, context: &Context) -> Result<Sink>;
}

/// An input with the `processors` that stand beside it.
pub fn processed(input: Box<dyn Input>, processors: Processors) -> Box<dyn Input> {
    if processors.is_empty() {
        input
    } else {
        Box::new(Processed { input, processors: Arc::new(processors) })
    }
}

struct Processed {
    input: Box<dyn Input>,
    processors: Arc<Processors>,
}

impl Input for Processed {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        // Only `pipeline.threads` lets steps with effects overlap.
        let threads =
            if self.processors.concurrency() == Concurrency::Parallel { context.threads() } else { 1 };
        let stage = Arc::new(Stage::new(Arc::clone(&self.processors), threads, Arc::clone(to)));
        let outcome = self.input.run(&(Arc::clone(&stage) as Sink), context);
        stage.wait_until_idle();
        outcome
    }

    fn close(&mut self) -> Result<()> {
        self.processors.close();
        self.input.close()
    }
}
