//! `multilevel`: reads caches in turn, nearest first, and writes to them all.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_core::{Bytes, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::Cache;

pub fn build(levels: Vec<Arc<dyn Cache>>, _: Site) -> Result<Box<dyn Cache>> {
    Ok(Box::new(Multilevel(levels)))
}

struct Multilevel(Vec<Arc<dyn Cache>>);

impl Cache for Multilevel {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        for (depth, level) in self.0.iter().enumerate() {
            if let Some(value) = level.get(key)? {
                for error in
                    self.0[..depth].iter().filter_map(|nearer| nearer.set(key, value.clone(), None).err())
                {
                    log_error!("an entry isn't copied to a nearer cache level: {error}");
                }
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn set(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<()> {
        self.0.iter().try_for_each(|level| level.set(key, value.clone(), ttl))
    }

    /// The last level decides a race, so it is written first.
    fn add(&self, key: &[u8], value: Bytes, ttl: Option<Duration>) -> Result<bool> {
        for nearer in self.0.iter().rev().skip(1) {
            if nearer.get(key)?.is_some() {
                return Ok(false);
            }
        }
        for level in self.0.iter().rev() {
            if !level.add(key, value.clone(), ttl)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn delete(&self, key: &[u8]) -> Result<()> {
        self.0.iter().try_for_each(|level| level.delete(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::local::Store;
    use crate::ttlru::TimedLru;

    #[test]
    fn a_far_entry_refuses_an_add_and_is_brought_near_by_a_read() {
        let [near, far]: [Arc<dyn Cache>; 2] =
            [(); 2].map(|()| TimedLru::new(9, Duration::MAX).into_cache(vec![]).into());
        far.set(b"key", "far".into(), None).unwrap();
        let both = Multilevel(vec![Arc::clone(&near), Arc::clone(&far)]);
        assert!(!both.add(b"key", "new".into(), None).unwrap());
        assert_eq!(near.get(b"key").unwrap(), None);
        assert_eq!(both.get(b"key").unwrap().unwrap(), "far");
        assert_eq!(near.get(b"key").unwrap().unwrap(), "far");
        both.delete(b"key").unwrap();
        assert_eq!(both.get(b"key").unwrap(), None);
    }
}
