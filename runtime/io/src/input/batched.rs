//! Batches what another input reads.

use pipesmith_core::{Result, Site};
use pipesmith_host::owner;
use pipesmith_pipeline::Input;

use crate::batching::Policy;

pub struct Settings {
    pub child: Box<dyn Input>,
    pub policy: Policy,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    Ok(owner::within(Some(site), || settings.policy.after(settings.child)))
}
