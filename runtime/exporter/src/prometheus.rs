//! Prometheus's text format.

use pipesmith_metrics::Distribution;

use crate::families::{Families, Labels, Value, identity};

const DEFAULT_QUANTILES: [f64; 3] = [0.5, 0.9, 0.99];
/// Those of Prometheus's own clients, in seconds.
const DEFAULT_BUCKETS: [f64; 11] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0];

#[derive(Default)]
pub struct Prometheus {
    pub use_histogram_timing: bool,
    pub histogram_timing_seconds_suffix: bool,
    pub histogram_buckets: Vec<f64>,
    pub summary_quantiles_objectives: Vec<Objective>,
    pub add_process_metrics: bool,
    pub file_output_path: String,
}

pub struct Objective {
    pub quantile: f64,
}

impl Prometheus {
    pub(crate) fn write(&self, families: &Families) -> String {
        let mut page = String::new();
        for (name, family) in &families.0 {
            let kind = match family.series.values().next() {
                Some(Value::Timing(_)) if self.use_histogram_timing => "histogram",
                Some(Value::Timing(_)) => "summary",
                Some(Value::Gauge(_)) => "gauge",
                _ => "counter",
            };
            let name = match name.strip_suffix("_ns") {
                Some(stem) if kind == "histogram" && self.histogram_timing_seconds_suffix => {
                    format!("{stem}_seconds")
                }
                _ => name.clone(),
            };
            page += &format!("# HELP {name} {}\n# TYPE {name} {kind}\n", family.help);
            for (labels, value) in &family.series {
                let samples = match value {
                    Value::Counter(number) | Value::Gauge(number) => {
                        vec![(identity(&name, labels, None), *number)]
                    }
                    Value::Timing(distribution) => self.timing(&name, labels, distribution),
                };
                page.extend(samples.into_iter().map(|(identity, number)| format!("{identity} {number}\n")));
            }
        }
        page
    }

    /// As in Benthos, a summary is in nanoseconds and a histogram in seconds, whatever its name says.
    fn timing(&self, name: &str, labels: &Labels, distribution: &Distribution) -> Vec<(String, f64)> {
        let sample = |suffix: &str, extra: Option<(&str, &str)>, number| {
            (identity(&format!("{name}{suffix}"), labels, extra), number)
        };
        let (mut samples, count) = (Vec::new(), distribution.count() as f64);
        if self.use_histogram_timing {
            for bound in or_default(self.histogram_buckets.clone(), &DEFAULT_BUCKETS) {
                let below = distribution.count_up_to(bound * 1e9) as f64;
                samples.push(sample("_bucket", Some(("le", &bound.to_string())), below));
            }
            samples.push(sample("_bucket", Some(("le", "+Inf")), count));
            samples.push(sample("_sum", None, distribution.sum / 1e9));
        } else {
            let asked = self.summary_quantiles_objectives.iter().map(|objective| objective.quantile);
            for quantile in or_default(asked.collect(), &DEFAULT_QUANTILES) {
                let nanos = distribution.quantile(quantile).unwrap_or(f64::NAN);
                samples.push(sample("", Some(("quantile", &quantile.to_string())), nanos));
            }
            samples.push(sample("_sum", None, distribution.sum));
        }
        samples.push(sample("_count", None, count));
        samples
    }
}

fn or_default(asked: Vec<f64>, default: &[f64]) -> Vec<f64> {
    if asked.is_empty() { default.to_vec() } else { asked }
}

#[cfg(test)]
mod tests {
    use pipesmith_metrics::Timing;

    use super::*;
    use crate::families::Series;

    fn page(settings: &Prometheus, all: Vec<(&str, &str, Value)>) -> String {
        let mut families = Families::default();
        families.extend(all.into_iter().map(|(name, text, value)| Series {
            name: name.to_owned(),
            help: "Help.",
            labels: [("a-b".to_owned(), text.to_owned())].into(),
            value,
        }));
        settings.write(&families)
    }

    #[test]
    fn no_name_or_label_can_spoil_the_page() {
        let text = "x\"} 1\n\\";
        let all = vec![
            ("2.up", text, Value::Counter(1.0)),
            ("2.up", text, Value::Counter(2.0)),
            ("2.up", "other", Value::Gauge(9.0)),
        ];
        let expected = "# HELP _2_up Help.\n# TYPE _2_up counter\n_2_up{a_b=\"x\\\"} 1\\n\\\\\"} 3\n";
        assert_eq!(page(&Prometheus::default(), all), expected);
    }

    #[test]
    fn a_histogram_is_in_seconds() {
        let mut timing = Timing::default();
        [2.5e8, 5e8, 4e9].into_iter().for_each(|nanos| timing.record(nanos, 1));
        let settings = Prometheus {
            use_histogram_timing: true,
            histogram_timing_seconds_suffix: true,
            histogram_buckets: vec![0.5],
            ..Prometheus::default()
        };
        let expected = r#"# HELP t_seconds Help.
# TYPE t_seconds histogram
t_seconds_bucket{a_b="",le="0.5"} 2
t_seconds_bucket{a_b="",le="+Inf"} 3
t_seconds_sum{a_b=""} 4.75
t_seconds_count{a_b=""} 3
"#;
        assert_eq!(page(&settings, vec![("t_ns", "", Value::Timing(timing.distribution()))]), expected);
    }
}
