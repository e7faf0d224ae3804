//! Batches what another input reads.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Input;

use crate::batching::Policy;

pub struct Settings {
    pub child: Box<dyn Input>,
    pub policy: Policy,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    Ok(settings.policy.after(settings.child))
}
