//! `sync_response`: stores each batch as a reply for the input that it came from.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Batch, Processor, reply};

use crate::InPlace;

pub fn build((): (), _: Site) -> Result<Box<dyn Processor>> {
    Ok(SyncResponse.boxed())
}

struct SyncResponse;

impl InPlace for SyncResponse {
    fn apply(&self, batch: &mut Batch) {
        reply::store(batch);
    }
}
