//! `crash`: ends the process at the first message, which stays unacknowledged.

use std::process;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Error, Result, Site};
use pipesmith_host::log;
use pipesmith_pipeline::Processor;

use crate::observe::observer;

pub fn build(text: Interpolation, site: Site) -> Result<Box<dyn Processor>> {
    Ok(observer(site, Concurrency::Ordered, move |batch, index| {
        match text.string(batch, index) {
            Ok(text) => log::fatal(&Error::new(text)),
            Err(error) => log::fatal(
                &error.context(format_args!("{}: crashing, and the text to log failed", site.path)),
            ),
        }
        process::exit(1)
    }))
}
