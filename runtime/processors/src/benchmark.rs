//! `benchmark`: logs the rate of the messages that pass it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use pipesmith_core::{Message, Result, Site};
use pipesmith_host::{log_info, spawn};
use pipesmith_metrics::{Kind, Metric};
use pipesmith_pipeline::{Batch, Processor};

pub struct Settings {
    pub interval: Duration,
    pub count_bytes: bool,
}

pub fn build(Settings { interval, count_bytes }: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let tally = |unit: &'static str| Tally::new(unit, site);
    let meter = Arc::new(Meter { messages: tally("messages"), bytes: count_bytes.then(|| tally("bytes")) });
    if !interval.is_zero() {
        let meter = Arc::downgrade(&meter);
        spawn("benchmark", move || report_every(interval, &meter))?;
    }
    Ok(Box::new(Benchmark { meter, start: Instant::now() }))
}

fn report_every(interval: Duration, meter: &Weak<Meter>) {
    loop {
        thread::sleep(interval);
        let Some(meter) = meter.upgrade() else { return };
        meter.report("rolling", interval, |tally| tally.recent.swap(0, Ordering::Relaxed));
    }
}

struct Tally {
    unit: &'static str,
    total: AtomicU64,
    recent: AtomicU64,
    total_metric: Arc<Metric>,
    rate_metric: Arc<Metric>,
}

impl Tally {
    fn new(unit: &'static str, site: Site) -> Self {
        let metric =
            |suffix, kind| Metric::register(format!("benchmark_{unit}_{suffix}"), kind, Vec::new(), site);
        let (total_metric, rate_metric) = (metric("total", Kind::Counter), metric("per_second", Kind::Gauge));
        Self { unit, total: AtomicU64::new(0), recent: AtomicU64::new(0), total_metric, rate_metric }
    }

    fn add(&self, amount: usize) {
        self.total.fetch_add(amount as u64, Ordering::Relaxed);
        self.recent.fetch_add(amount as u64, Ordering::Relaxed);
        self.total_metric.record_unlabelled(amount as f64);
    }
}

struct Meter {
    messages: Tally,
    bytes: Option<Tally>,
}

impl Meter {
    fn count(&self, messages: &[Message]) {
        self.messages.add(messages.len());
        if let Some(bytes) = &self.bytes {
            bytes.add(messages.iter().map(|message| message.content().len()).sum());
        }
    }

    fn report(&self, window: &str, elapsed: Duration, amount: fn(&Tally) -> u64) {
        let rate = |tally: &Tally| {
            let rate = amount(tally) as f64 / elapsed.as_secs_f64();
            tally.rate_metric.record_unlabelled(rate);
            format!("{rate:.1} {}/sec", tally.unit)
        };
        let rates: Vec<_> = [&self.messages].into_iter().chain(&self.bytes).map(rate).collect();
        log_info!("{window} stats: {}", rates.join(", "));
    }
}

struct Benchmark {
    meter: Arc<Meter>,
    start: Instant,
}

impl Processor for Benchmark {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        self.meter.count(&batch);
        out.push(batch);
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        self.meter.count(messages);
    }

    fn close(&self) {
        self.meter.report("total", self.start.elapsed(), |tally| tally.total.load(Ordering::Relaxed));
    }
}
