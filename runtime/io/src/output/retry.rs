//! Writes again what another output refuses.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::retry::{Policy, retrying};
use pipesmith_pipeline::{Backoff, Output};

pub struct Settings {
    pub max_retries: usize,
    pub backoff: Backoff,
    pub output: Box<dyn Output>,
}

pub fn build(Settings { max_retries, backoff, output }: Settings, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(retrying(output.into(), Policy { backoff, max_retries, ..Policy::UNTIL_SUCCESS })))
}
