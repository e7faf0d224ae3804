//! `metric`: records a value for each message.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Result, Site, bail, choices};
use pipesmith_metrics::{Kind, Metric};
use pipesmith_pipeline::Processor;

use crate::observe::observer;

choices! {
    pub enum Type {
        Counter = "counter",
        CounterBy = "counter_by",
        Gauge = "gauge",
        Timing = "timing",
    }
}

pub struct Settings {
    pub r#type: Type,
    pub name: String,
    pub labels: Option<Vec<(String, Interpolation)>>,
    pub value: Interpolation,
}

pub fn build(Settings { r#type, name, labels, value }: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let mut labels = labels.unwrap_or_default();
    labels.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (names, labels): (Vec<String>, Vec<Interpolation>) = labels.into_iter().unzip();
    let (kind, order) = match r#type {
        Type::Counter | Type::CounterBy => (Kind::Counter, Concurrency::Parallel),
        Type::Gauge => (Kind::Gauge, Concurrency::Ordered),
        Type::Timing => (Kind::Timing, Concurrency::Parallel),
    };
    let metric = Metric::register(name, kind, names, site);
    let concurrency = labels.iter().chain([&value]).map(Interpolation::concurrency).fold(order, Ord::max);
    Ok(observer(site, concurrency, move |batch, index| {
        let amount = if let Type::Counter = r#type { 1.0 } else { amount(&value.string(batch, index)?)? };
        metric.record(labels.iter().map(|label| label.string(batch, index)).collect::<Result<_>>()?, amount)
    }))
}

fn amount(text: &str) -> Result<f64> {
    match text.parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount >= 0.0 => Ok(amount),
        _ => bail!("the value must be a number that isn't negative, not `{text}`"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, constant, run};

    #[test]
    fn each_message_is_counted_and_left_alone() {
        let labels = Some(vec![("zone".to_owned(), constant("north"))]);
        let settings =
            Settings { r#type: Type::CounterBy, name: "weight".to_owned(), labels, value: constant("1.5") };
        assert_eq!(run(&*build(settings, SITE).unwrap(), "a b|c"), "a b|c");
        let metric = Metric::all().into_iter().find(|metric| metric.name == "weight").unwrap();
        let [(labels, reading)] = &metric.readings()[..] else { panic!("expected one series") };
        assert_eq!((labels[0].as_str(), reading.value, reading.count), ("north", 4.5, 3));
    }

    #[test]
    fn an_amount_is_finite_and_not_negative() {
        assert!(["-1", "NaN", "inf", ""].iter().all(|text| amount(text).is_err()));
    }
}
