//! A Benthos executable as the reference.

use std::path::PathBuf;
use std::process::Command;
use std::slice;

use serde_json::{Value, json};

use super::generator::Case;
use super::trial::{self, CONFIG, Outcome, Outcomes, Trial};
use crate::support::{Scratch, finish};

const RUN: &[&str] = &["run", "-s", "http.enabled=false", "-s", "pipeline.threads=1", CONFIG];

pub struct Benthos(pub PathBuf);

impl Benthos {
    /// The names of its functions and methods, which leave out Wombat's extras.
    pub fn builtins(&self) -> Vec<String> {
        let list = ["list", "bloblang-functions", "bloblang-methods"];
        let listed = finish(Command::new(&self.0).args(list), "").succeeded();
        listed.lines().filter_map(|line| line.trim().strip_prefix("- ")).map(str::to_owned).collect()
    }

    pub fn run(&self, trial: &Trial) -> Outcomes {
        trial.run(&mut trial.scratch.command(&self.0, RUN))
    }

    /// Describes the cases that only one side refuses.
    pub fn keep_what_both_load(&self, cases: &mut Vec<Case>) -> Vec<String> {
        let mut differences = Vec::new();
        cases.retain(|case| {
            let Some(why) = trial::refusal(case) else { return true };
            if self.refusals(slice::from_ref(case)).is_empty() {
                differences.push(format!("{}\nonly we refuse it: {why}", case.processors));
            }
            false
        });
        for (processors, why) in self.refusals(cases) {
            differences.push(format!("{processors}\nonly Benthos refuses it: {why}"));
            cases.retain(|case| case.processors != processors);
        }
        differences
    }

    /// Its `lint` checks no arguments and a start stops at the first mistake, so this searches by halves.
    fn refusals(&self, cases: &[Case]) -> Vec<(Value, String)> {
        let processors = cases.iter().map(|case| json!({ "for_each": case.processors })).collect();
        let scratch = Scratch::with(&[(CONFIG, &trial::config(&processors))]);
        let started = finish(&mut scratch.command(&self.0, RUN), "");
        match cases {
            _ if started.code == Some(0) => Vec::new(),
            [] => panic!("Benthos does not start: {started:?}"),
            [case] => vec![(case.processors.clone(), started.stderr)],
            _ => cases.chunks(cases.len().div_ceil(2)).flat_map(|half| self.refusals(half)).collect(),
        }
    }
}

/// The wording of errors is our own, and so are the documented differences that no detour avoids.
pub fn agrees(ours: &Outcome, theirs: &Outcome) -> bool {
    let fails_with = |cause| ours.error.as_ref().is_some_and(|error| error.contains(cause));
    let has_odd_year = |date: &str| {
        let year = date.trim_start_matches('-').split('-').next().unwrap_or_default();
        date.contains('T') && year.parse::<u64>().is_ok_and(|year| year > 9999 || date.starts_with('-'))
    };
    fails_with("JSON cannot hold NaN")
        || fails_with("the time is out of range")
        || (ours.metadata == "unwritable" && theirs.metadata == "null")
        || (theirs.content.is_empty() && ours.content.split('"').any(has_odd_year))
        || (&ours.content, &ours.metadata, ours.error.is_some())
            == (&theirs.content, &theirs.metadata, theirs.error.is_some())
}
