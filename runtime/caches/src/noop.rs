//! `noop`: accepts every write and keeps nothing.

use std::time::Duration;

use pipesmith_core::{Bytes, Result, Site};
use pipesmith_pipeline::Cache;

pub fn build((): (), _: Site) -> Result<Box<dyn Cache>> {
    Ok(Box::new(Noop))
}

struct Noop;

impl Cache for Noop {
    fn get(&self, _: &[u8]) -> Result<Option<Bytes>> {
        Ok(None)
    }

    fn set(&self, _: &[u8], _: Bytes, _: Option<Duration>) -> Result<()> {
        Ok(())
    }

    fn add(&self, _: &[u8], _: Bytes, _: Option<Duration>) -> Result<bool> {
        Ok(true)
    }

    fn delete(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
