//! Runs one case of a pipeline's unit tests. Each case gets a process of its own, so that its
//! environment, caches and counters start afresh.

mod check;
mod difference;

use std::process::ExitCode;

pub use check::Check;
use pipesmith_core::{Arena, Message, Metadata, Result, error, json};
use pipesmith_pipeline::{Batch, Processors, Resources};

pub struct Case {
    pub processors: fn(&mut Resources) -> Result<Processors>,
    pub input: Vec<Vec<Input>>,
    /// For each batch, for each message, its checks.
    pub expected: Vec<Vec<Vec<Check>>>,
}

pub struct Input {
    pub content: &'static [u8],
    /// A JSON object.
    pub metadata: &'static str,
}

/// Runs the case whose index is the only argument, and prints each way in which it fails.
pub fn main(cases: &'static [fn() -> Result<Case>]) -> ExitCode {
    let run = move || {
        let index = std::env::args().nth(1).and_then(|index| index.parse::<usize>().ok());
        let case =
            index.and_then(|index| cases.get(index)).ok_or_else(|| error!("give the index of a case"))?;
        case()?.failures()
    };
    let outcome = pipesmith_host::spawn("case", run)
        .and_then(|thread| thread.join().map_err(|_| error!("it panicked"))?);
    let failures = outcome.unwrap_or_else(|cause| vec![cause.to_string()]);
    failures.iter().for_each(|failure| println!("{failure}"));
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Case {
    fn failures(self) -> Result<Vec<String>> {
        let mut resources = Resources::default();
        let processors = (self.processors)(&mut resources)?;
        let mut batches = Vec::new();
        for batch in &self.input {
            batches.extend(processors.run(batch.iter().map(Input::message).collect::<Result<_>>()?));
        }
        processors.close();
        resources.close()?;
        Ok(compare(&self.expected, &batches))
    }
}

impl Input {
    fn message(&self) -> Result<Message> {
        let mut message = Message::new(self.content);
        let arena = Arena::new();
        let entries = json::parse(self.metadata.as_bytes(), &arena)?.as_object()?.iter();
        let typed = entries.map(|entry| pipesmith_core::Entry::new(entry.key, entry.value.numeric()));
        message.metadata = Metadata::from_entries(&typed.collect::<Vec<_>>());
        Ok(message)
    }
}

fn compare(expected: &[Vec<Vec<Check>>], batches: &[Batch]) -> Vec<String> {
    let mut failures = Vec::new();
    if expected.len() != batches.len() {
        failures.push(format!("expected {} batches, and got {}", expected.len(), batches.len()));
    }
    for (number, batch) in batches.iter().enumerate() {
        let expected = expected.get(number);
        if let Some(expected) = expected.filter(|expected| expected.len() != batch.len()) {
            failures.push(format!(
                "batch {number}: expected {} messages, and got {}",
                expected.len(),
                batch.len()
            ));
        }
        for (index, message) in batch.iter().enumerate() {
            let mut faults: Vec<String> = match expected.and_then(|expected| expected.get(index)) {
                Some(checks) => checks
                    .iter()
                    .filter_map(|check| check.run(message).err())
                    .map(|fault| fault.to_string())
                    .collect(),
                None => vec![format!("unexpected: {}", String::from_utf8_lossy(message.content()))],
            };
            if let Some(failure) = message.failure().filter(|_| !faults.is_empty()) {
                faults.push(format!("it is flagged: {}", failure.error));
            }
            failures.extend(faults.iter().map(|fault| format!("batch {number}, message {index}: {fault}")));
        }
    }
    failures
}
