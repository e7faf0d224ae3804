//! What each count is called. Where Benthos has a metric for it, the name and labels are Benthos's.

use pipesmith_metrics::Measure::{self, *};
use pipesmith_metrics::{Kind, Meter, Metric, Role};

use self::Read::*;
use crate::families::{Labels, Series, Value};

#[derive(Clone, Copy)]
enum Read {
    Count(Measure),
    Gauge(Measure),
    Latency,
    Connected,
    WatermarkSeconds,
}

/// A metric's name, how its value is read, and its help.
type Name = (&'static str, Read, &'static str);
type Names = &'static [Name];

// A dataflow's sources and sinks have these two as well.
const INPUT_RECEIVED: Name = ("input_received", Count(Received), "Messages read.");
const OUTPUT_SENT: Name = ("output_sent", Count(Sent), "Messages written.");

const INPUT: Names = &[
    INPUT_RECEIVED,
    ("input_latency_ns", Latency, "From reading a batch until it is acknowledged."),
    ("input_connection_up", Connected, "Connections made."),
    ("input_connection_failed", Count(FailedConnections), "Attempts to connect that failed."),
    ("input_connection_lost", Count(LostConnections), "Connections that broke."),
];

const BUFFER: Names = &[
    ("buffer_received", Count(Received), "Messages put in."),
    ("buffer_batch_received", Count(BatchesReceived), "Batches put in."),
    ("buffer_sent", Count(Sent), "Messages taken out."),
    ("buffer_batch_sent", Count(BatchesSent), "Batches taken out."),
    ("buffer_latency_ns", Latency, "From taking a batch out until it is acknowledged."),
];

const PROCESSOR: Names = &[
    ("processor_received", Count(Received), "Messages given to it."),
    ("processor_batch_received", Count(BatchesReceived), "Batches given to it."),
    ("processor_sent", Count(Sent), "Messages that it passed on."),
    ("processor_batch_sent", Count(BatchesSent), "Batches that it passed on."),
    ("processor_error", Count(Errors), "Messages that it failed on."),
    ("processor_latency_ns", Latency, "The time that it took for a batch."),
];

const OUTPUT: Names = &[
    OUTPUT_SENT,
    ("output_batch_sent", Count(BatchesSent), "Batches written."),
    ("output_error", Count(Errors), "Attempts to write a message that failed."),
    ("output_latency_ns", Latency, "The time that a batch took to write."),
    ("output_connection_up", Connected, "Connections made."),
    ("output_connection_failed", Count(FailedConnections), "Attempts to connect that failed."),
    ("output_connection_lost", Count(LostConnections), "Connections that broke."),
];

const CACHE: Names = &[
    ("cache_success", Count(Sent), "Operations that succeeded."),
    ("cache_error", Count(Errors), "Operations that failed."),
    ("cache_latency_ns", Latency, "The time that an operation took."),
];
const CACHE_GET: Names = &[("cache_not_found", Count(Misses), "Keys that were missing.")];
const CACHE_ADD: Names = &[("cache_duplicate", Count(Misses), "Keys that were already there.")];

const RATE_LIMIT: Names = &[
    ("rate_limit_checked", Count(Received), "Accesses asked for."),
    ("rate_limit_triggered", Count(Misses), "Accesses that had to wait."),
    ("rate_limit_error", Count(Errors), "Accesses that could not be checked."),
];

const BATCHING: Names = &[("batch_created", Count(BatchesSent), "Batches that this mechanism ended.")];

const BROKER: Names = &[
    ("dataflow_connections_total", Connected, "Connections made to the cluster."),
    ("dataflow_lost_connections_total", Count(LostConnections), "Times that the cluster went away."),
];

const SERVICE: Names = &[
    ("dataflow_records_total", Count(Received), "Records given to the service."),
    ("dataflow_failed_records_total", Count(Failed), "Records that failed, late ones included."),
    ("dataflow_late_records_total", Count(Late), "Records whose windows had closed."),
    ("dataflow_dead_letters_total", Count(DeadLetters), "Dead letters written."),
    ("dataflow_open_windows", Gauge(OpenWindows), "Windows that are still to be flushed."),
    ("dataflow_watermark_seconds", WatermarkSeconds, "How far event time has come, since 1970."),
];
const SOURCE: Names =
    &[("dataflow_lag_records", Gauge(Lag), "Records of the topic that are still to be read.")];
const STATE: Names = &[("dataflow_state_keys", Gauge(Keys), "Keys in the state, over all of its windows.")];

pub fn all() -> Vec<Series> {
    let mut all: Vec<_> = Meter::all().into_iter().flat_map(of_meter).collect();
    all.extend(Metric::all().iter().flat_map(|metric| of_custom(metric)));
    all
}

fn of_meter(meter: &Meter) -> Vec<Series> {
    let named = |names: Names, labels: &Labels| -> Vec<Series> {
        let series = names.iter().filter_map(|&(name, how, help)| {
            Some(Series { name: name.to_owned(), help, labels: labels.clone(), value: read(meter, how)? })
        });
        series.collect()
    };
    let mut place = place(&meter.label, &meter.path);
    let groups = match meter.role {
        Role::Input => vec![named(INPUT, &place)],
        Role::Buffer => vec![named(BUFFER, &place)],
        Role::Processor => vec![named(PROCESSOR, &place)],
        Role::Output => vec![named(OUTPUT, &place)],
        Role::RateLimit => vec![named(RATE_LIMIT, &place)],
        Role::Cache(operation) => {
            place.extend(labels([("operation", operation)]));
            let misses = match operation {
                "get" => CACHE_GET,
                "add" => CACHE_ADD,
                _ => &[],
            };
            vec![named(CACHE, &place), named(misses, &place)]
        }
        Role::Batching(mechanism) => {
            place.extend(labels([("mechanism", mechanism)]));
            vec![named(BATCHING, &place)]
        }
        Role::Broker => vec![named(BROKER, &Labels::new())],
        Role::Service(service) => vec![named(SERVICE, &labels([("service", service)]))],
        Role::Source(service) => {
            vec![
                named(&[INPUT_RECEIVED], &place),
                named(SOURCE, &labels([("service", service), ("topic", &meter.label)])),
            ]
        }
        Role::Sink(_) => vec![named(&[OUTPUT_SENT], &place)],
        Role::State(service) => vec![named(STATE, &labels([("service", service), ("state", &meter.label)]))],
    };
    groups.into_iter().flatten().collect()
}

fn read(meter: &Meter, how: Read) -> Option<Value> {
    Some(match how {
        Count(measure) => Value::Counter(meter.get(measure) as f64),
        Gauge(measure) => Value::Gauge(meter.get(measure) as f64),
        Latency => Value::Timing(meter.latency()),
        Connected => Value::Counter(meter.connections() as f64),
        WatermarkSeconds => {
            Value::Gauge(Some(meter.get(Watermark)).filter(|&millis| millis != 0)? as f64 / 1e3)
        }
    })
}

fn of_custom(metric: &Metric) -> Vec<Series> {
    let series = |values: Vec<String>, value| {
        let mut labels = place(metric.site.label, metric.site.path);
        labels.extend(metric.label_names.iter().cloned().zip(values));
        Series { name: metric.name.clone(), help: "Recorded by the config.", labels, value }
    };
    let number = match metric.kind {
        Kind::Counter => Value::Counter,
        Kind::Gauge => Value::Gauge,
        Kind::Timing => {
            return metric
                .distributions()
                .into_iter()
                .map(|(values, all)| series(values, Value::Timing(all)))
                .collect();
        }
    };
    metric.readings().into_iter().map(|(values, reading)| series(values, number(reading.value))).collect()
}

fn place(label: &str, path: &str) -> Labels {
    labels([("label", label), ("path", &format!("root.{path}"))])
}

fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_policy_has_the_labels_of_benthos() {
        let series = of_meter(Meter::of(Role::Batching("size"), "output.batching", "web"));
        let expected = labels([("label", "web"), ("path", "root.output.batching"), ("mechanism", "size")]);
        let found: Vec<_> = series.iter().map(|series| (&*series.name, &series.labels)).collect();
        assert_eq!(found, [("batch_created", &expected)]);
    }
}
