//! `sleep`: waits for each message.

use std::thread;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Result, Site, duration};
use pipesmith_pipeline::Processor;

use crate::observe::observer;

pub struct Settings {
    pub duration: Interpolation,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(observer(site, settings.duration.concurrency().max(Concurrency::Waits), move |batch, index| {
        thread::sleep(duration::parse_clamped(&settings.duration.string(batch, index)?)?);
        Ok(())
    }))
}
