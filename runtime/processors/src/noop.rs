//! `noop`: passes messages on.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Processor;

use crate::per_message;

pub fn build((): (), _: Site) -> Result<Box<dyn Processor>> {
    Ok(per_message(|_| Ok(())))
}
