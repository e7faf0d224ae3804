//! The pipelines that are measured. Their processors are in `bench/workloads`.

use anyhow::{Context, Result};

use crate::data::{self, Data};
use crate::lab::Lab;
use crate::measure::Job;

/// Pipesmith reads the input this many times over, so that its run is long enough to time.
pub const REPEATS: usize = 10;

pub struct Workload {
    pub name: &'static str,
    pub data: &'static Data,
    /// How many times as fast as Benthos it is to be.
    pub target: f64,
}

pub const PROJECT: Workload = Workload { name: "project", data: &data::EVENTS, target: 50.0 };

pub const MAIN: [Workload; 5] = [
    PROJECT,
    Workload { name: "route", data: &data::EVENTS, target: 28.0 },
    Workload { name: "arrays", data: &data::EVENTS, target: 22.0 },
    Workload { name: "edit", data: &data::EVENTS, target: 13.0 },
    Workload { name: "logs", data: &data::LOGS, target: 8.0 },
];

pub const VARIED: [Workload; 6] = [
    Workload { name: "pretty", data: &data::PRETTY, target: 5.0 },
    Workload { name: "large", data: &data::ORDERS, target: 5.0 },
    Workload { name: "tiny", data: &data::PEOPLE, target: 5.0 },
    Workload { name: "unicode", data: &data::POSTS, target: 5.0 },
    Workload { name: "csv", data: &data::SALES, target: 5.0 },
    Workload { name: "chain", data: &data::EVENTS, target: 5.0 },
];

pub fn source(name: &str) -> Result<String> {
    let path = format!("bench/workloads/{name}.yaml");
    std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
}

impl Workload {
    pub fn label(&self) -> String {
        format!("`{}`", self.name)
    }

    pub fn config(&self) -> Result<String> {
        Ok(format!("input: {{stdin: {{scanner: {{{}: {{}}}}}}}}\n{}", self.data.scanner, source(self.name)?))
    }

    /// As Benthos runs it fastest: in batches, and keeping nothing to send again.
    pub fn batched_config(&self) -> Result<String> {
        let stdin =
            format!("{{stdin: {{scanner: {{{}: {{}}}}, auto_replay_nacks: false}}}}", self.data.scanner);
        let input = format!("{{batched: {{child: {stdin}, policy: {{count: 500, period: 50ms}}}}}}");
        Ok(format!("input: {input}\n{}", source(self.name)?))
    }

    /// Pipesmith's executable, reading the input `repeats` times over.
    pub fn job(&self, lab: &Lab, repeats: usize) -> Result<Job> {
        Ok(lab.executable(self.name, &self.config()?)?.reading(&lab.input(self.data, repeats)?))
    }

    pub fn microseconds_each(&self, seconds: f64, repeats: usize) -> f64 {
        seconds * 1e6 / (self.data.count * repeats) as f64
    }
}
