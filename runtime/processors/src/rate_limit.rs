//! `rate_limit`: holds each message until a rate limit lets it through.

use std::sync::Arc;

use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_pipeline::{Processor, RateLimit};

use crate::observe::observer;

pub struct Settings {
    pub resource: Arc<dyn RateLimit>,
}

pub fn build(Settings { resource }: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(observer(site, Concurrency::Waits, move |_, _| {
        resource.wait();
        Ok(())
    }))
}
