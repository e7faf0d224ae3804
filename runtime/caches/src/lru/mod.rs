//! `lru`: keeps a fixed number of entries, chosen by one of three algorithms.

mod adaptive;
mod queues;
mod two_queues;

use std::time::Duration;

use adaptive::Adaptive;
use pipesmith_core::{Result, Site, bail, choices};
use pipesmith_pipeline::Cache;
use two_queues::TwoQueues;

use crate::local::Store;
use crate::ttlru::TimedLru;

choices! {
    pub enum Algorithm {
        Arc = "arc",
        Standard = "standard",
        TwoQueues = "two_queues",
    }
}

pub struct Settings {
    pub cap: usize,
    pub init_values: Vec<(String, String)>,
    pub algorithm: Algorithm,
    pub two_queues_recent_ratio: f64,
    pub two_queues_ghost_ratio: f64,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Cache>> {
    let Settings { cap, init_values, algorithm, two_queues_recent_ratio, two_queues_ghost_ratio } = settings;
    if cap == 0 {
        bail!("`cap` must be at least 1");
    }
    let share = |ratio: f64| {
        if !(0.0..=1.0).contains(&ratio) {
            bail!("the ratios of `two_queues` must be from 0 to 1");
        }
        Ok((cap as f64 * ratio) as usize)
    };
    Ok(match algorithm {
        Algorithm::Standard => TimedLru::new(cap, Duration::MAX).into_cache(init_values),
        Algorithm::Arc => Adaptive::new(cap).into_cache(init_values),
        Algorithm::TwoQueues => {
            TwoQueues::new(cap, share(two_queues_recent_ratio)?, share(two_queues_ghost_ratio)?)
                .into_cache(init_values)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(algorithm: Algorithm, cap: usize) -> Box<dyn Cache> {
        let init_values = vec![("hot".to_owned(), "1".to_owned())];
        let settings = Settings {
            cap,
            init_values,
            algorithm,
            two_queues_recent_ratio: 0.25,
            two_queues_ghost_ratio: 0.5,
        };
        build(settings, Site::default()).unwrap()
    }

    #[test]
    fn only_the_standard_algorithm_loses_a_reused_entry_to_a_scan() {
        for algorithm in [Algorithm::Standard, Algorithm::Arc, Algorithm::TwoQueues] {
            let cache = cache(algorithm, 4);
            assert_eq!(cache.get(b"hot").unwrap().unwrap(), "1");
            (0..20).for_each(|key| cache.set(&[key], "scanned".into(), None).unwrap());
            assert_eq!(cache.get(b"hot").unwrap().is_none(), algorithm == Algorithm::Standard);
        }
    }

    #[test]
    fn the_last_write_is_kept_and_the_cap_holds() {
        for (algorithm, cap) in
            [Algorithm::Arc, Algorithm::TwoQueues].into_iter().flat_map(|a| [(a, 1), (a, 5)])
        {
            let cache = cache(algorithm, cap);
            for step in 0..2000_u32 {
                let key = [(step * step / 7 % 13) as u8];
                cache.set(&key, step.to_string().into(), None).unwrap();
                assert!(!cache.add(&key, "again".into(), None).unwrap());
                if step % 11 == 0 {
                    assert_eq!(cache.get(&key).unwrap().unwrap(), step.to_string());
                    cache.delete(&key).unwrap();
                }
            }
            assert!((0..13).filter(|&key| cache.get(&[key]).unwrap().is_some()).count() <= cap);
        }
    }
}
