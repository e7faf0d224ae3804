//! `dedupe`: drops messages whose key a cache already holds.

use std::sync::Arc;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Bytes, Concurrency, Message, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Cache, Processor};

use crate::InPlace;

pub struct Settings {
    pub cache: Arc<dyn Cache>,
    pub key: Interpolation,
    pub drop_on_err: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Dedupe { settings, site }.boxed())
}

struct Dedupe {
    settings: Settings,
    site: Site,
}

impl Dedupe {
    fn keeps(&self, batch: &mut [Message], index: usize) -> bool {
        let dropped = |cause: &str, error| {
            log_error!("{}: a message is dropped, as {cause} failed: {error}", self.site.path);
            false
        };
        let key = match self.settings.key.bytes(batch, index) {
            Ok(key) => key,
            Err(error) => return dropped("its key", error),
        };
        match self.settings.cache.add(&key, Bytes::from_static(b"t"), None) {
            Ok(is_new) => is_new,
            Err(error) if self.settings.drop_on_err => dropped("the cache", error),
            Err(error) => {
                batch[index].fail_at(error, self.site);
                true
            }
        }
    }
}

impl InPlace for Dedupe {
    fn apply(&self, batch: &mut Batch) {
        // Keys may read any message of the batch, so none leaves before all are known.
        let duplicates: Vec<usize> = (0..batch.len()).filter(|&index| !self.keeps(batch, index)).collect();
        let mut indexes = 0..;
        batch.retain(|_| indexes.next().is_some_and(|index| duplicates.binary_search(&index).is_err()));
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
    fn only_the_first_message_with_a_key_passes() {
        let settings = Settings { cache: lasting_cache(), key: constant("key"), drop_on_err: true };
        assert_eq!(run(&*build(settings, SITE).unwrap(), "a b|c"), "a");
    }
}
