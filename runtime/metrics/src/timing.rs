//! How long things take, in bounded memory.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A bucket is a float with this many bits cut off, which leaves it exact to 1 part in 128.
const CUT_BITS: u32 = 45;
/// Quantiles cover between one and two of these, as a Prometheus summary's ten minutes do.
const GENERATION: Duration = Duration::from_secs(300);

type Buckets = BTreeMap<u32, u64>;

#[derive(Default)]
pub struct Timing {
    sum: f64,
    buckets: Buckets,
    /// The buckets as they were at the start of the last generation, and of this one.
    baselines: [Buckets; 2],
    generation_began: Option<Instant>,
}

/// A [`Timing`] at one moment, in nanoseconds.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    pub sum: f64,
    all: Buckets,
    recent: Buckets,
}

impl Timing {
    /// Notes that something took `nanos`, as many `times`.
    pub fn record(&mut self, nanos: f64, times: u64) {
        self.sum += nanos * times as f64;
        *self.buckets.entry(bucket(nanos)).or_default() += times;
    }

    /// Generations turn here, so that recording never reads the clock.
    pub fn distribution(&mut self) -> Distribution {
        if self.generation_began.get_or_insert_with(Instant::now).elapsed() > GENERATION {
            self.next_generation();
        }
        let since =
            |(bucket, count): (&u32, &u64)| (*bucket, count - self.baselines[0].get(bucket).unwrap_or(&0));
        Distribution {
            sum: self.sum,
            all: self.buckets.clone(),
            recent: self.buckets.iter().map(since).collect(),
        }
    }

    fn next_generation(&mut self) {
        self.baselines = [std::mem::take(&mut self.baselines[1]), self.buckets.clone()];
        self.generation_began = Some(Instant::now());
    }
}

impl Distribution {
    pub fn count(&self) -> u64 {
        self.all.values().sum()
    }

    pub fn count_up_to(&self, nanos: f64) -> u64 {
        self.all.range(..=bucket(nanos)).map(|(_, count)| count).sum()
    }

    /// Of what was recorded lately, if anything was.
    pub fn quantile(&self, quantile: f64) -> Option<f64> {
        let rank = ((self.recent.values().sum::<u64>() as f64 * quantile).ceil() as u64).max(1);
        let mut seen = 0;
        self.recent.iter().find_map(|(bucket, count)| {
            seen += count;
            (seen >= rank).then(|| f64::from_bits(u64::from(*bucket) << CUT_BITS))
        })
    }

    pub fn merge(&mut self, other: Self) {
        self.sum += other.sum;
        for (own, others) in [(&mut self.all, other.all), (&mut self.recent, other.recent)] {
            others.into_iter().for_each(|(bucket, count)| *own.entry(bucket).or_default() += count);
        }
    }
}

fn bucket(nanos: f64) -> u32 {
    (nanos.max(0.0).abs().to_bits() >> CUT_BITS) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_within_one_percent() {
        let mut timing = Timing::default();
        (1..=10_000).for_each(|micros| timing.record(f64::from(micros) * 1e3, 2));
        let distribution = timing.distribution();
        for quantile in [0.5, 0.9, 0.99] {
            assert!((distribution.quantile(quantile).unwrap() / (quantile * 1e7) - 1.0).abs() < 0.01);
        }
        assert_eq!((distribution.count(), distribution.count_up_to(5e3)), (20_000, 10));
    }

    #[test]
    fn quantiles_forget_and_counts_do_not() {
        let mut timing = Timing::default();
        timing.record(64.0, 3);
        timing.next_generation();
        assert_eq!(timing.distribution().quantile(0.5), Some(64.0));
        timing.next_generation();
        assert_eq!((timing.distribution().quantile(0.5), timing.distribution().count()), (None, 3));
    }
}
