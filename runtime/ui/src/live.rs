//! What the page asks for while it is open. `page/types.d.ts` has the same shapes.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use pipesmith_core::{Error, Result};
use pipesmith_metrics::run::{self, Totals};
use pipesmith_metrics::{Excerpt, Measure, Meter, Role, Sample};
use serde_json::{Value, json};

const MEASURES: [(&str, Measure); 11] = [
    ("received", Measure::Received),
    ("sent", Measure::Sent),
    ("errors", Measure::Errors),
    ("failed", Measure::Failed),
    ("misses", Measure::Misses),
    ("lag", Measure::Lag),
    ("keys", Measure::Keys),
    ("late", Measure::Late),
    ("deadLetters", Measure::DeadLetters),
    ("openWindows", Measure::OpenWindows),
    ("watermark", Measure::Watermark),
];

/// Every count that isn't zero, under the key that the diagram gives its node or edge.
pub fn counts(topics: &[String], uptime: Duration) -> Value {
    let mut meters = BTreeMap::<String, BTreeMap<&str, i64>>::new();
    for meter in Meter::all() {
        let measured = MEASURES.map(|(name, measure)| (name, meter.get(measure)));
        let measured = measured.into_iter().chain([("disconnected", (!meter.is_connected()).into())]);
        let measured: Vec<_> = measured.filter(|(_, count)| *count != 0).collect();
        for key in keys(meter, topics) {
            let counts = meters.entry(key).or_default();
            measured.iter().for_each(|(name, count)| *counts.entry(name).or_default() += count);
        }
    }
    let Totals { read, written, failed, lag } = run::totals();
    meters.insert(
        String::new(),
        [("received", read), ("sent", written), ("failed", failed), ("lag", lag)].into(),
    );
    json!({"status": format!("{:?}", run::status()), "seconds": uptime.as_secs_f64(), "meters": meters})
}

/// A topic's name may come from the environment, so the diagram knows it only by its index.
fn keys(meter: &Meter, topics: &[String]) -> Vec<String> {
    if !matches!(meter.role, Role::Source(_) | Role::Sink(_)) {
        return vec![format!("{}:{}", meter.path, meter.label)];
    }
    let indexes = (0..topics.len()).filter(|&index| topics[index] == meter.label);
    indexes.map(|index| format!("{}:{index}", meter.path)).collect()
}

pub fn details(key: &str) -> Value {
    let meters: Vec<_> = Meter::all().into_iter().filter(|meter| keys(meter, &[]) == [key]).collect();
    let incident = meters.iter().filter_map(|meter| meter.last_error()).max_by_key(|incident| incident.time);
    let Some(meter) = meters.first() else { return json!({}) };
    let rows = meter.rows();
    let cells: Vec<Vec<_>> = rows.cells.iter().map(|row| row.iter().map(Excerpt::text).collect()).collect();
    json!({
        "error": incident.map(|incident| json!({"text": text(&incident.error), "time": millis(incident.time)})),
        "medianNanos": meter.latency().quantile(0.5),
        "records": records(&meter.samples()),
        "columns": rows.columns,
        "rows": cells,
    })
}

pub fn topic(latest: Result<Vec<Sample>>) -> Value {
    match latest {
        Ok(samples) => json!({"records": records(&samples)}),
        Err(cause) => json!({"error": {"text": text(&cause), "time": millis(SystemTime::now())}}),
    }
}

fn records(samples: &[Sample]) -> Value {
    let record = |sample: &Sample| {
        json!({
            "time": millis(sample.time),
            "position": sample.position,
            "key": sample.key.as_ref().map(Excerpt::text),
            "value": sample.value.text(),
            "size": sample.value.size,
            "error": sample.error.as_ref().map(text),
        })
    };
    samples.iter().map(record).collect()
}

fn text(error: &Error) -> String {
    Excerpt::of(error.as_str()).text()
}

fn millis(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as f64
}
