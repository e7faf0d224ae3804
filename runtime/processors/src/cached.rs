//! `cached`: remembers what its children make of each key.

use std::sync::Arc;
use std::{mem, slice};

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Bytes, Concurrency, Message, Result, Site, bail};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Cache, Processor, Processors};

use crate::cache::time_to_live;
use crate::{InPlace, binary};

/// What Benthos puts before the binary archive of an entry, so that the two can share a cache.
const VERSION: [u8; 4] = 1_u32.to_be_bytes();

pub struct Settings {
    pub cache: Arc<dyn Cache>,
    pub skip_on: Option<Mapping>,
    pub key: Interpolation,
    pub ttl: Option<Interpolation>,
    pub processors: Processors,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Cached { settings, site }.boxed())
}

struct Cached {
    settings: Settings,
    site: Site,
}

impl Cached {
    fn results(&self, message: &Message) -> Result<Batch> {
        let Settings { cache, key, ttl, processors, .. } = &self.settings;
        let alone = slice::from_ref(message);
        let key = key.bytes(alone, 0).map_err(|error| error.context("key interpolation error"))?;
        let ttl = time_to_live(ttl.as_ref(), alone, 0)?;
        if let Some(entry) = cache.get(&key)? {
            return recall(message, &entry)
                .map_err(|error| error.context("`cached` didn't write this cache entry"));
        }
        let batches = processors.run(alone.to_vec());
        let skipped = batches.iter().any(|batch| self.skips(batch));
        let results: Batch = batches.into_iter().flatten().collect();
        if !skipped {
            let mut entry = VERSION.to_vec();
            if let Err(error) =
                binary::write(&results, &mut entry).and_then(|()| cache.set(&key, entry.into(), ttl))
            {
                log_error!("{}: the result isn't cached: {error}", self.site.path);
            }
        }
        Ok(results)
    }

    fn skips(&self, batch: &[Message]) -> bool {
        self.settings.skip_on.map_or(Ok(false), |skip_on| skip_on.check(batch, 0)).unwrap_or_else(|error| {
            log_error!("{}: the result isn't cached, as skip_on failed: {error}", self.site.path);
            true
        })
    }
}

fn recall(message: &Message, entry: &Bytes) -> Result<Batch> {
    if !entry.starts_with(&VERSION) {
        bail!("unknown version");
    }
    let mut results = Batch::new();
    binary::read(entry.slice(VERSION.len()..), |content| {
        results.push_mut(message.clone()).set_content(content);
        Ok(())
    })?;
    Ok(results)
}

impl InPlace for Cached {
    fn apply(&self, batch: &mut Batch) {
        for message in mem::take(batch) {
            match self.results(&message) {
                Ok(results) => batch.extend(results),
                Err(error) => batch.push_mut(message).fail(error),
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        Concurrency::Ordered
    }

    fn close(&self) {
        self.settings.processors.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, appending, constant, lasting_cache, list, run};

    #[test]
    fn the_first_result_is_recalled_and_a_foreign_entry_flags() {
        let (cache, processors) = (lasting_cache(), list([appending("1")]));
        let settings = Settings {
            cache: Arc::clone(&cache),
            skip_on: None,
            key: constant("key"),
            ttl: None,
            processors,
        };
        let cached = build(settings, SITE).unwrap();
        assert_eq!(run(&*cached, "a b|c"), "a1 a1|a1");
        cache.set(b"key", "foreign".into(), None).unwrap();
        assert_eq!(run(&*cached, "d"), "d!");
    }
}
