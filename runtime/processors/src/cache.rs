//! `cache`: one cache operation for each message.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Message, Result, Site, bail, choices, duration, error};
use pipesmith_pipeline::{Batch, Cache, Processor};

use crate::InPlace;

choices! {
    pub enum Operator {
        Set = "set",
        Add = "add",
        Get = "get",
        Delete = "delete",
        Exists = "exists",
    }
}

pub struct Settings {
    pub resource: Arc<dyn Cache>,
    pub operator: Operator,
    pub key: Interpolation,
    pub value: Option<Interpolation>,
    pub ttl: Option<Interpolation>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(CacheOperation { settings, site }.boxed())
}

/// An empty text leaves the time to live to the cache. A negative one is already over.
pub(crate) fn time_to_live(
    ttl: Option<&Interpolation>,
    batch: &[Message],
    index: usize,
) -> Result<Option<Duration>> {
    let Some(ttl) = ttl else { return Ok(None) };
    let text = ttl.string(batch, index).map_err(|error| error.context("ttl interpolation error"))?;
    if text.is_empty() {
        return Ok(None);
    }
    duration::parse_clamped(&text).map(Some).map_err(|error| error.context("ttl must be a duration"))
}

struct CacheOperation {
    settings: Settings,
    site: Site,
}

impl CacheOperation {
    fn operate(&self, batch: &mut [Message], index: usize) -> Result<()> {
        let Settings { resource: cache, operator, key, value, ttl } = &self.settings;
        let key = key.bytes(batch, index).map_err(|error| error.context("key interpolation error"))?;
        let value = value.as_ref().map(|value| value.bytes(batch, index)).transpose();
        let value = value.map_err(|error| error.context("value interpolation error"))?.unwrap_or_default();
        let ttl = time_to_live(ttl.as_ref(), batch, index)?;
        let message = &mut batch[index];
        let done = match operator {
            Operator::Set => cache.set(&key, value.into(), ttl),
            Operator::Add => match cache.add(&key, value.into(), ttl) {
                Ok(false) => bail!("key already exists: {}", String::from_utf8_lossy(&key)),
                added => added.map(drop),
            },
            Operator::Get => {
                let found =
                    cache.get(&key).and_then(|found| found.ok_or_else(|| error!("key does not exist")));
                found.map(|content| message.set_content(content))
            }
            Operator::Delete => cache.delete(&key),
            Operator::Exists => {
                message.set_content(if matches!(cache.get(&key), Ok(Some(_))) { "true" } else { "false" });
                Ok(())
            }
        };
        done.map_err(|error| {
            error.context(format_args!("operator failed for key '{}'", String::from_utf8_lossy(&key)))
        })
    }
}

impl InPlace for CacheOperation {
    fn apply(&self, batch: &mut Batch) {
        for index in 0..batch.len() {
            if let Err(error) = self.operate(batch, index) {
                batch[index].fail_at(error, self.site);
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        Concurrency::Ordered
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, constant, lasting_cache, run};

    #[test]
    fn a_missing_key_flags_get_and_a_present_one_add() {
        let cache = lasting_cache();
        let operate = |operator, ttl, input| {
            let (key, value, ttl) = (constant("key"), Some(constant("kept")), Some(constant(ttl)));
            run(
                &*build(Settings { resource: Arc::clone(&cache), operator, key, value, ttl }, SITE).unwrap(),
                input,
            )
        };
        assert_eq!(operate(Operator::Set, "soon", "a"), "a!");
        assert_eq!(operate(Operator::Get, "", "a"), "a!");
        assert_eq!(operate(Operator::Add, "1h", "a b"), "a b!");
        assert_eq!(operate(Operator::Get, "", "a"), "kept");
        assert_eq!(operate(Operator::Delete, "", "a b"), "a b");
        assert_eq!(operate(Operator::Exists, "", "a"), "false");
    }
}
