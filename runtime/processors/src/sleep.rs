//! `sleep`: waits for each message.

use std::thread;
use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Result, Site, duration};
use pipesmith_pipeline::Processor;

use crate::observe::observer;

pub struct Settings {
    pub duration: Interpolation,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(observer(site, settings.duration.concurrency().max(Concurrency::Waits), move |batch, index| {
        let nanos = duration::parse(&settings.duration.string(batch, index)?)?;
        thread::sleep(Duration::from_nanos(nanos.try_into().unwrap_or(0)));
        Ok(())
    }))
}
