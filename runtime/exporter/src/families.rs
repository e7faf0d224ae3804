//! Series, grouped by name as every format wants them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::mem::discriminant;

use pipesmith_metrics::{Distribution, served};

pub type Labels = BTreeMap<String, String>;

pub struct Series {
    pub name: String,
    pub help: &'static str,
    pub labels: Labels,
    pub value: Value,
}

pub enum Value {
    Counter(f64),
    Gauge(f64),
    Timing(Distribution),
}

/// Its series are all of one kind, and it has at least one.
pub struct Family {
    pub help: &'static str,
    pub series: BTreeMap<Labels, Value>,
}

#[derive(Default)]
pub struct Families(pub BTreeMap<String, Family>);

/// A scraper refuses the whole page for one bad name, one repeat or one clash of kinds. So names are
/// mended, series with the same labels are added up, and the first kind of a name stands.
impl Extend<Series> for Families {
    fn extend<I: IntoIterator<Item = Series>>(&mut self, all: I) {
        for Series { name, help, labels, value } in all {
            let family = self.0.entry(legal(&name, "_:")).or_insert(Family { help, series: BTreeMap::new() });
            if family.series.values().next().is_some_and(|first| discriminant(first) != discriminant(&value))
            {
                continue;
            }
            let is_reserved =
                |name: &str| matches!(value, Value::Timing(_)) && matches!(name, "le" | "quantile");
            let labels = labels.iter().filter(|(name, _)| !is_reserved(name));
            match family
                .series
                .entry(labels.map(|(name, text)| (legal(name, "_"), served::label(text))).collect())
            {
                Entry::Vacant(place) => _ = place.insert(value),
                Entry::Occupied(mut earlier) => earlier.get_mut().add(value),
            }
        }
    }
}

impl Value {
    fn add(&mut self, other: Self) {
        match (self, other) {
            (Self::Counter(own) | Self::Gauge(own), Self::Counter(more) | Self::Gauge(more)) => *own += more,
            (Self::Timing(own), Self::Timing(more)) => own.merge(more),
            _ => {}
        }
    }
}

fn legal(name: &str, signs: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !signs.contains(c), "_");
    if name.starts_with(|c: char| !c.is_ascii_digit()) { name } else { format!("_{name}") }
}

/// `name{label="value"}`, with one more label if there is an `extra`.
pub fn identity(name: &str, labels: &Labels, extra: Option<(&str, &str)>) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    let pairs = labels.iter().map(|(name, text)| (name.as_str(), text.as_str())).chain(extra);
    let pairs: Vec<_> = pairs.map(|(name, text)| format!("{name}=\"{}\"", escaped(text))).collect();
    if pairs.is_empty() { name.to_owned() } else { format!("{name}{{{}}}", pairs.join(",")) }
}
