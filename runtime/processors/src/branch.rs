//! `branch`: makes a request from each message, processes it, and maps the result back.

use std::mem;

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Bytes, Concurrency, Error, Message, Result, Site, error};
use pipesmith_pipeline::{Batch, Processor, Processors};

use crate::InPlace;
use crate::in_place::run_merged;

pub struct Settings {
    pub request_map: Option<Mapping>,
    pub processors: Processors,
    pub result_map: Option<Mapping>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Branch { label: site.label, settings }.boxed())
}

pub(crate) struct Branch {
    /// The name that a workflow knows a branch resource by.
    pub label: &'static str,
    pub settings: Settings,
}

/// How one message fared.
pub(crate) enum Outcome {
    Succeeded,
    Skipped,
    Failed(Error),
}

/// What the children made of a batch. Both lists line up with that batch.
pub(crate) struct Results {
    outcomes: Vec<Outcome>,
    /// Empty messages stand where the outcome isn't a success.
    messages: Batch,
}

impl Settings {
    /// Requests and processes a result for each message whose index is `wanted`.
    pub(crate) fn request(&self, batch: &[Message], wanted: impl Fn(usize) -> bool) -> Results {
        let mut requests = Batch::with_capacity(batch.len());
        let ask = |index| match if wanted(index) { self.request_for(batch, index) } else { Ok(None) } {
            Ok(Some(request)) => {
                requests.push(request);
                Outcome::Succeeded
            }
            Ok(None) => Outcome::Skipped,
            Err(error) => Outcome::Failed(error.context("request mapping failed")),
        };
        let outcomes = (0..batch.len()).map(ask).collect();
        let asked = requests.len();
        run_merged(&self.processors, &mut requests);
        if requests.len() == asked {
            return Results::aligned(outcomes, requests);
        }
        let given = requests.len();
        Results::failed(
            outcomes,
            &error!("a branch must give one result for each request, not {given} for {asked}"),
        )
    }

    fn request_for(&self, batch: &[Message], index: usize) -> Result<Option<Message>> {
        let mut request = batch[index].clone();
        request.clear_failure();
        let Some(request_map) = self.request_map else { return Ok(Some(request)) };
        request.set_content(Bytes::new());
        request_map.apply_onto(batch, index, &request)
    }

    /// Maps each result onto the message that asked for it.
    pub(crate) fn overlay(
        &self,
        batch: &mut [Message],
        Results { mut outcomes, messages }: Results,
    ) -> Vec<Outcome> {
        let Some(result_map) = self.result_map else { return outcomes };
        for (index, (original, outcome)) in batch.iter_mut().zip(&mut outcomes).enumerate() {
            if let Outcome::Succeeded = outcome {
                match result_map.apply_onto(&messages, index, original) {
                    Ok(Some(mapped)) => *original = mapped,
                    Ok(None) => {}
                    Err(error) => *outcome = Outcome::Failed(error.context("result mapping failed")),
                }
            }
        }
        outcomes
    }

    pub(crate) fn concurrency(&self) -> Concurrency {
        let maps = self.request_map.iter().chain(&self.result_map);
        maps.map(|map| map.concurrency()).fold(self.processors.concurrency(), Ord::max)
    }
}

impl Results {
    fn aligned(mut outcomes: Vec<Outcome>, mut messages: Batch) -> Self {
        if messages.len() < outcomes.len() {
            let mut results = mem::take(&mut messages).into_iter();
            let place =
                |outcome: &Outcome| if let Outcome::Succeeded = outcome { results.next() } else { None };
            messages.extend(outcomes.iter().map(place).map(Option::unwrap_or_default));
        }
        for (outcome, message) in outcomes.iter_mut().zip(&messages) {
            if let Some(failure) = message.failure() {
                *outcome = Outcome::Failed(failure.error.clone().context("processors failed"));
            }
        }
        Self { outcomes, messages }
    }

    /// Fails the whole batch. A message that had already failed keeps its own cause.
    fn failed(mut outcomes: Vec<Outcome>, error: &Error) -> Self {
        for outcome in outcomes.iter_mut().filter(|outcome| !matches!(outcome, Outcome::Failed(_))) {
            *outcome = Outcome::Failed(error.clone());
        }
        Self { outcomes, messages: Batch::new() }
    }
}

impl InPlace for Branch {
    fn apply(&self, batch: &mut Batch) {
        let results = self.settings.request(batch, |_| true);
        let outcomes = self.settings.overlay(batch, results);
        for (message, outcome) in batch.iter_mut().zip(outcomes) {
            if let Outcome::Failed(error) = outcome {
                message.fail(error);
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.settings.concurrency()
    }

    fn close(&self) {
        self.settings.processors.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::select_parts;
    use crate::testing::{SITE, appending, failing_on, list, run};

    fn branch(processors: Processors) -> Box<dyn Processor> {
        build(Settings { request_map: None, processors, result_map: None }, SITE).unwrap()
    }

    #[test]
    fn only_the_flag_of_a_child_reaches_the_original() {
        assert_eq!(run(&*branch(list([appending("1"), failing_on("b1")])), "a b c!"), "a b! c!");
    }

    #[test]
    fn a_changed_count_flags_the_whole_batch() {
        let first = select_parts::build(select_parts::Settings { parts: vec![0] }, SITE).unwrap();
        assert_eq!(run(&*branch(list([first])), "a b|c"), "a! b!|c");
    }
}
