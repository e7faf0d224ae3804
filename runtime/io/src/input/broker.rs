//! Reads several inputs at once.

use pipesmith_core::{Result, Site, error};
use pipesmith_host::owner;
use pipesmith_pipeline::{Context, Input, Sink};

use super::branch::Branch;
use crate::batching::Policy;

pub struct Settings {
    pub inputs: Vec<Box<dyn Input>>,
    pub batching: Policy,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    Ok(owner::within(Some(site), || settings.batching.after(Box::new(Broker(settings.inputs)))))
}

struct Broker(Vec<Box<dyn Input>>);

impl Input for Broker {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let branch = Branch::of_this_thread();
        std::thread::scope(|scope| {
            for input in &mut self.0 {
                let read = || {
                    input.run(&branch.fork(to, context), context).unwrap_or_else(|cause| context.fail(cause))
                };
                if let Err(cause) = pipesmith_host::spawn_scoped(scope, "input", read) {
                    context.fail(error!("cannot start a thread: {cause}"));
                }
            }
        });
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        super::close_all(&mut self.0)
    }
}
