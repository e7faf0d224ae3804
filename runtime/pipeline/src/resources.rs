//! Components that are shared under a label.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use pipesmith_core::{Bytes, Result, error};
use pipesmith_host::lock;

use crate::{Input, Output, Processor, Sink};

pub trait Cache: Send + Sync {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>>;

    fn set(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<()>;

    /// Sets a key that has no value. Returns false if it has one.
    fn add(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<bool>;

    fn delete(&self, key: &[u8]) -> Result<()>;
}

pub trait RateLimit: Send + Sync {
    /// Takes a turn, or tells how long it is until there may be one.
    fn try_turn(&self) -> Option<Duration>;

    /// Blocks until one more access is allowed.
    fn wait(&self) {
        while let Some(pause) = self.try_turn() {
            std::thread::sleep(pause);
        }
    }
}

/// An input resource. Those who name it take turns.
pub type SharedInput = Arc<Mutex<Box<dyn Input>>>;

#[derive(Default)]
pub struct Resources {
    caches: Vec<(String, Arc<dyn Cache>)>,
    rate_limits: Vec<(String, Arc<dyn RateLimit>)>,
    processors: Vec<(String, Arc<dyn Processor>)>,
    inputs: Vec<(String, SharedInput)>,
    outputs: Vec<(String, Sink)>,
}

impl Resources {
    pub fn add_cache(&mut self, label: &str, cache: Box<dyn Cache>) {
        self.caches.push((label.to_owned(), cache.into()));
    }

    pub fn add_rate_limit(&mut self, label: &str, rate_limit: Box<dyn RateLimit>) {
        self.rate_limits.push((label.to_owned(), rate_limit.into()));
    }

    pub fn add_processor(&mut self, label: &str, processor: Box<dyn Processor>) {
        self.processors.push((label.to_owned(), processor.into()));
    }

    pub fn add_input(&mut self, label: &str, input: Box<dyn Input>) {
        self.inputs.push((label.to_owned(), Arc::new(Mutex::new(input))));
    }

    pub fn add_output(&mut self, label: &str, output: Box<dyn Output>) {
        self.outputs.push((label.to_owned(), output.into()));
    }

    pub fn cache(&self, label: &str) -> Result<Arc<dyn Cache>> {
        find(&self.caches, "cache", label)
    }

    pub fn rate_limit(&self, label: &str) -> Result<Arc<dyn RateLimit>> {
        find(&self.rate_limits, "rate limit", label)
    }

    pub fn processor(&self, label: &str) -> Result<Arc<dyn Processor>> {
        find(&self.processors, "processor", label)
    }

    pub fn input(&self, label: &str) -> Result<SharedInput> {
        find(&self.inputs, "input", label)
    }

    pub fn output(&self, label: &str) -> Result<Sink> {
        find(&self.outputs, "output", label)
    }

    /// Closes and drops the inputs that nobody has named. They never run, so one that has yet to subscribe
    /// would keep `ready` back for good.
    pub(crate) fn discard_unused_inputs(&mut self) -> Result<()> {
        // From the last, since an input can name only those before it.
        for index in (0..self.inputs.len()).rev() {
            if Arc::strong_count(&self.inputs[index].1) == 1 {
                let (_, input) = self.inputs.remove(index);
                lock(&input).close()?;
            }
        }
        Ok(())
    }

    /// Closes the resources themselves, which those who name them leave open.
    pub fn close(&self) -> Result<()> {
        self.processors.iter().for_each(|(_, processor)| processor.close());
        let inputs = self.inputs.iter().map(|(_, input)| lock(input).close());
        inputs.chain(self.outputs.iter().map(|(_, output)| output.close())).fold(Ok(()), Result::and)
    }
}

fn find<T: Clone>(resources: &[(String, T)], kind: &str, label: &str) -> Result<T> {
    let found = resources.iter().find(|(name, _)| name == label);
    found
        .map(|(_, resource)| resource.clone())
        .ok_or_else(|| error!("no {kind} resource has the label `{label}`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Context;

    /// Holds something for as long as it lives.
    struct Holding<T>(T);

    impl<T: Send> Input for Holding<T> {
        fn run(&mut self, _: &Sink, _: &Context) -> Result<()> {
            Ok(())
        }
    }

    #[test]
    fn an_input_that_only_an_unused_one_names_does_not_keep_ready_back() {
        let mut resources = Resources::default();
        resources.add_input("used", Box::new(Holding(())));
        resources.add_input("subscriber", Box::new(Holding(pipesmith_host::delay_ready())));
        resources.add_input("unused", Box::new(Holding(resources.input("subscriber").unwrap())));
        let _named = resources.input("used").unwrap();
        assert!(pipesmith_host::is_ready_delayed());
        resources.discard_unused_inputs().unwrap();
        assert!(!pipesmith_host::is_ready_delayed() && resources.input("used").is_ok());
    }
}
