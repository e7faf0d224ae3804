//! `workflow`: runs branches tier by tier, and records in each message how they went.

use std::sync::Arc;

use pipesmith_core::{Arena, Concurrency, Entry, Message, Result, Site, Value, error, path};
use pipesmith_pipeline::{Batch, Processor};

use crate::branch::{self, Branch, Outcome};
use crate::{InPlace, overlap};

pub struct Settings {
    pub meta_path: String,
    /// Every branch, once. The compiler works it out where the config leaves it open.
    pub order: Vec<Vec<String>>,
    pub branch_resources: Vec<Arc<dyn Processor>>,
    pub branches: Vec<(String, branch::Settings)>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    if let Some(name) = settings.order.iter().flatten().find(|name| settings.branch(name).is_none()) {
        return Err(error!("the workflow has no `branch` called `{name}`"));
    }
    Ok(settings.boxed())
}

/// A branch's name, and its outcome for each message of the batch.
type Report<'a> = (&'a str, Vec<Outcome>);

impl Settings {
    fn branch(&self, name: &str) -> Option<&branch::Settings> {
        let inline = self.branches.iter().map(|(name, branch)| (name.as_str(), branch));
        let shared =
            self.branch_resources.iter().filter_map(|resource| resource.as_any()?.downcast_ref::<Branch>());
        let mut all = inline.chain(shared.map(|branch| (branch.label, &branch.settings)));
        all.find(|(label, _)| *label == name).map(|(_, branch)| branch)
    }

    /// The branches that the record of an earlier run rules out.
    fn ruled_out(&self, message: &Message, arena: &Arena) -> Vec<&str> {
        let (Ok(document), false) = (message.document(arena), self.meta_path.is_empty()) else {
            return Vec::new();
        };
        let record = path::get(document, path::split(self.meta_path.as_bytes(), arena), arena);
        let list = |key: &[u8]| if let Some(Value::Array(names)) = record.get(key) { names } else { &[] };
        let (apply, succeeded, skipped) = (list(b"apply"), list(b"succeeded"), list(b"skipped"));
        let is_ruled_out = |name: &&str| {
            let is_in = |names: &[Value]| names.iter().any(|listed| listed.equals(Value::str(name)));
            is_in(succeeded) || is_in(skipped) || !apply.is_empty() && !is_in(apply)
        };
        self.order.iter().flatten().map(String::as_str).filter(is_ruled_out).collect()
    }

    fn run_branches(&self, batch: &mut [Message]) -> Vec<Report<'_>> {
        let ruled_out: Vec<_> =
            batch.iter().map(|message| Arena::with(|arena| self.ruled_out(message, arena))).collect();
        let mut reports = Vec::new();
        for tier in &self.order {
            let tier: Vec<_> =
                tier.iter().filter_map(|name| Some((name.as_str(), self.branch(name)?))).collect();
            let may_wait =
                tier.iter().filter(|(_, branch)| branch.concurrency() != Concurrency::Parallel).count();
            let results = overlap::map(&tier, may_wait, |(name, branch)| {
                branch.request(batch, |index| !ruled_out[index].contains(name))
            });
            reports.extend(
                tier.iter()
                    .zip(results)
                    .map(|((name, branch), results)| (*name, branch.overlay(batch, results))),
            );
        }
        reports.sort_by_key(|(name, _)| *name);
        reports
    }

    fn record(&self, message: &mut Message, index: usize, reports: &[Report], arena: &Arena) -> Result<()> {
        let (mut succeeded, mut skipped, mut failed) = (Vec::new(), Vec::new(), Vec::new());
        for (name, outcomes) in reports {
            match &outcomes[index] {
                Outcome::Succeeded => succeeded.push(Value::str(name)),
                Outcome::Skipped => skipped.push(Value::str(name)),
                Outcome::Failed(error) => {
                    failed.push(Entry::new(name.as_bytes(), arena.string(error.to_string().as_bytes())));
                }
            }
        }
        if self.meta_path.is_empty() {
            let names: Vec<_> = failed.iter().map(|entry| String::from_utf8_lossy(entry.key)).collect();
            return if names.is_empty() {
                Ok(())
            } else {
                Err(error!("workflow branches failed: [{}]", names.join(" ")))
            };
        }
        let source = message.clone();
        let document = source.document(arena)?;
        let place = path::split(self.meta_path.as_bytes(), arena);
        let entries = [
            Entry::new(b"failed", Value::Object(&failed)),
            Entry::new(b"skipped", Value::Array(&skipped)),
            Entry::new(b"succeeded", Value::Array(&succeeded)),
        ];
        let filled =
            entries.into_iter().filter(|entry| !matches!(entry.value, Value::Array([]) | Value::Object([])));
        let previous =
            Some(path::get(document, place, arena)).filter(|previous| !matches!(previous, Value::Null));
        let record = arena.object(filled.chain(previous.map(|previous| Entry::new(b"previous", previous))));
        // A document with no place for the record, such as a number, goes on without it.
        message.set_document(path::set(document, place, record, arena).unwrap_or(document))
    }
}

impl InPlace for Settings {
    fn apply(&self, batch: &mut Batch) {
        let reports = self.run_branches(batch);
        for (index, message) in batch.iter_mut().enumerate() {
            if let Err(error) = Arena::with(|arena| self.record(message, index, &reports, arena)) {
                message.fail(error);
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        let branches = self.order.iter().flatten().filter_map(|name| self.branch(name));
        branches.map(branch::Settings::concurrency).fold(Concurrency::Parallel, Ord::max)
    }

    fn close(&self) {
        self.branches.iter().for_each(|(_, branch)| branch.processors.close());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, failing_on, list, run};

    fn workflow(meta_path: &str) -> Box<dyn Processor> {
        let branch = |refused| branch::Settings {
            request_map: None,
            processors: list([failing_on(refused)]),
            result_map: None,
        };
        let branches = vec![("b".to_owned(), branch("{}")), ("a".to_owned(), branch(""))];
        let order = vec![vec!["b".to_owned()], vec!["a".to_owned()]];
        build(
            Settings { meta_path: meta_path.to_owned(), order, branch_resources: Vec::new(), branches },
            SITE,
        )
        .unwrap()
    }

    #[test]
    fn a_failed_branch_is_recorded_and_later_ones_run() {
        assert_eq!(
            run(&*workflow("w"), "{}"),
            r#"{"w":{"failed":{"b":"processors failed: refused"},"succeeded":["a"]}}"#
        );
    }

    #[test]
    fn an_earlier_record_rules_branches_out() {
        let record = r#"{"w":{"previous":{"succeeded":["a"]},"skipped":["a"],"succeeded":["b"]}}"#;
        assert_eq!(run(&*workflow("w"), r#"{"w":{"succeeded":["a"]}}"#), record);
    }

    #[test]
    fn with_nowhere_to_record_a_failure_flags() {
        assert_eq!(run(&*workflow(""), "{} text"), "{}! text");
    }
}
