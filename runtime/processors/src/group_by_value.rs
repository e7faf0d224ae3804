//! `group_by_value`: cuts a batch into groups that share a value, in order of first appearance.

use std::collections::HashMap;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_pipeline::{Batch, Processor};

pub struct Settings {
    pub value: Interpolation,
}

pub fn build(Settings { value }: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(GroupByValue { value, site }))
}

struct GroupByValue {
    value: Interpolation,
    site: Site,
}

impl Processor for GroupByValue {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let values: Vec<_> = (0..batch.len()).map(|index| self.value.bytes(&batch, index)).collect();
        let mut places = HashMap::new();
        for (mut message, value) in batch.into_iter().zip(values) {
            let value = value.unwrap_or_else(|error| {
                message.fail_at(error.context("group value interpolation error"), self.site);
                Vec::new()
            });
            let place = *places.entry(value).or_insert_with(|| {
                out.push(Batch::new());
                out.len() - 1
            });
            out[place].push(message);
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.value.concurrency()
    }
}
