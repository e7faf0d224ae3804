//! The form of Benthos's `json_api`: one object, with a key for each series.

use serde_json::json;

use crate::families::{Families, Value, identity};

pub fn write(families: &Families) -> String {
    let mut object = serde_json::Map::new();
    for (name, family) in &families.0 {
        for (labels, value) in &family.series {
            let value = match value {
                Value::Counter(number) | Value::Gauge(number) => plain(*number),
                Value::Timing(distribution) => {
                    let at = |quantile| plain(distribution.quantile(quantile).unwrap_or(0.0));
                    json!({"p50": at(0.5), "p90": at(0.9), "p99": at(0.99)})
                }
            };
            object.insert(identity(name, labels, None), value);
        }
    }
    serde_json::Value::Object(object).to_string()
}

fn plain(number: f64) -> serde_json::Value {
    if number == number as i64 as f64 { json!(number as i64) } else { json!(number) }
}
