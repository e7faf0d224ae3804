//! The metrics that a config names itself, with the `metric` and `benchmark` processors.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use pipesmith_core::{Result, Site, bail};
use pipesmith_host::lock;

use crate::{Distribution, Timing};

/// Labels come from messages, so the series of one metric are bounded.
const MAX_SERIES: usize = 100_000;

static REGISTRY: Mutex<Vec<Arc<Metric>>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Counter,
    Gauge,
    /// In nanoseconds.
    Timing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// A gauge's last amount; for the other kinds, the sum.
    pub value: f64,
    /// How many amounts were recorded.
    pub count: u64,
}

pub struct Metric {
    pub name: String,
    pub kind: Kind,
    pub label_names: Vec<String>,
    /// The component that records it.
    pub site: Site,
    series: Mutex<BTreeMap<Vec<String>, (Reading, Timing)>>,
}

impl Metric {
    pub fn register(name: String, kind: Kind, label_names: Vec<String>, site: Site) -> Arc<Self> {
        let metric = Arc::new(Self { name, kind, label_names, site, series: Mutex::default() });
        lock(&REGISTRY).push(Arc::clone(&metric));
        metric
    }

    /// Every metric, in the order of registration.
    pub fn all() -> Vec<Arc<Self>> {
        lock(&REGISTRY).clone()
    }

    /// `labels` holds a value for each of the label names.
    pub fn record(&self, labels: Vec<String>, amount: f64) -> Result<()> {
        let mut series = lock(&self.series);
        if series.len() >= MAX_SERIES && !series.contains_key(&labels) {
            bail!("`{}` already has {MAX_SERIES} series; give it labels with fewer values", self.name);
        }
        self.update(series.entry(labels).or_default(), amount);
        Ok(())
    }

    pub fn record_unlabelled(&self, amount: f64) {
        self.update(lock(&self.series).entry(Vec::new()).or_default(), amount);
    }

    /// Each series, sorted by the values of its labels.
    pub fn readings(&self) -> Vec<(Vec<String>, Reading)> {
        lock(&self.series).iter().map(|(labels, (reading, _))| (labels.clone(), *reading)).collect()
    }

    /// As [`Self::readings`], for a timing.
    pub fn distributions(&self) -> Vec<(Vec<String>, Distribution)> {
        let mut series = lock(&self.series);
        series.iter_mut().map(|(labels, (_, timing))| (labels.clone(), timing.distribution())).collect()
    }

    fn update(&self, (reading, timing): &mut (Reading, Timing), amount: f64) {
        if self.kind == Kind::Timing {
            timing.record(amount, 1);
        }
        reading.value = if self.kind == Kind::Gauge { amount } else { reading.value + amount };
        reading.count += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: Site = Site { name: "metric", label: "", path: "" };

    #[test]
    fn a_gauge_keeps_the_last_amount_and_a_counter_the_sum() {
        for (kind, value) in [(Kind::Gauge, 3.0), (Kind::Counter, 5.0)] {
            let metric = Metric::register("depth".to_owned(), kind, Vec::new(), SITE);
            metric.record_unlabelled(2.0);
            metric.record_unlabelled(3.0);
            assert_eq!(metric.readings(), [(Vec::new(), Reading { value, count: 2 })]);
        }
    }

    #[test]
    fn series_are_bounded_and_known_ones_go_on() {
        let metric = Metric::register("seen".to_owned(), Kind::Counter, vec!["id".to_owned()], SITE);
        let record = |id: usize| metric.record(vec![id.to_string()], 1.0);
        (0..MAX_SERIES).try_for_each(record).unwrap();
        assert!(record(MAX_SERIES).is_err());
        assert!(record(0).is_ok());
    }
}
