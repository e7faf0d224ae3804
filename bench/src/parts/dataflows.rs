//! Dataflows on embedded topics, which sync every commit.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::data::{EVENTS, PEOPLE};
use crate::lab::{Lab, sorted_lines};
use crate::measure::{Job, Time, best_of};
use crate::report::Target::AtMost;
use crate::report::{Report, figure};
use crate::workload::{self, PROJECT};

const ROUNDS: usize = 3;

/// A built dataflow, with a data directory of its own.
struct Dataflow<'a> {
    lab: &'a Lab,
    name: &'static str,
    data: PathBuf,
}

impl<'a> Dataflow<'a> {
    fn build(lab: &'a Lab, name: &'static str) -> Result<Self> {
        lab.executable(name, &workload::source(name)?)?;
        Ok(Self { lab, name, data: lab.path("topics") })
    }

    fn job(&self, words: &[&str]) -> Job {
        Job::new(self.lab.path(self.name)).args(words).arg("--data-dir").arg(&self.data)
    }

    /// Fills the topics of a new data directory, and times only the run that drains them.
    fn drain(&self, sources: &[(&str, &Path)]) -> Result<Time> {
        self.lab.empty_folder("run/topics")?;
        for (topic, records) in sources {
            self.job(&["produce", topic]).reading(records).run()?;
        }
        self.job(&["--from-beginning", "--drain", "--close-windows", "--log-level", "error"])
            .on_cores(1)
            .run()
    }

    fn print(&self, words: &[&str]) -> Result<String> {
        self.job(words).writing(&self.lab.path("ours")).run()?;
        Ok(fs::read_to_string(self.lab.path("ours"))?)
    }
}

pub fn synced(lab: &Lab, report: &mut Report) -> Result<()> {
    merge(lab, report)?;
    windows(lab, report)?;
    state(lab, report)
}

fn merge(lab: &Lab, report: &mut Report) -> Result<()> {
    let (flow, half) = (Dataflow::build(lab, "merge")?, lab.input(&PEOPLE, 5)?);
    let serde = Job::new(std::env::current_exe()?.with_file_name("plain-serde"));
    let serde = serde.reading(&lab.input(&PEOPLE, 10)?).writing(&lab.path("theirs")).on_cores(1);
    let times = best_of(ROUNDS, || Ok([flow.drain(&[("child", &half), ("adult", &half)])?, serde.run()?]))?;
    let (merged, expected) =
        (flow.print(&["consume", "people", "-Bd"])?, fs::read_to_string(lab.path("theirs"))?);
    ensure!(sorted_lines(&merged) == sorted_lines(&expected), "merge: the records differ");
    compare(report, ["`merge`", "plain serde"], times, PEOPLE.count * 10, 2.0);
    Ok(())
}

fn windows(lab: &Lab, report: &mut Report) -> Result<()> {
    const COUNT: usize = 500_000;
    let (flow, events) = (Dataflow::build(lab, "windows")?, lab.write("rising", EVENTS.records(COUNT))?);
    let project = PROJECT.job(lab, 1)?.reading(&events).writing(&lab.path("theirs")).on_cores(1);
    let times = best_of(ROUNDS, || Ok([flow.drain(&[("events", &events)])?, project.run()?]))?;
    let mut counted = 0;
    for summary in flow.print(&["consume", "summaries", "-Bd"])?.lines() {
        let summary: Value = summary.parse()?;
        let counts = summary["counts"].as_array().into_iter().flatten();
        counted += counts.filter_map(|country| country["count"].as_u64()).sum::<u64>();
    }
    ensure!(counted == COUNT as u64, "windows: {counted} of {COUNT} events were counted");
    compare(report, ["`windows`", "`project`"], times, COUNT, 2.0);
    Ok(())
}

fn state(lab: &Lab, report: &mut Report) -> Result<()> {
    const COUNT: usize = 3_000_000;
    // A prime stride meets every key, and no two neighbours in a row.
    let records = |keys: usize| {
        let record = |index| format!("{{\"name\":\"user-{:07}\"}}\n", index * 7919 % keys);
        lab.write(&format!("keys.{keys}"), (0..COUNT).map(record).collect::<String>())
    };
    let (flow, many, few) = (Dataflow::build(lab, "keys")?, records(1_000_000)?, records(1_000)?);
    let times =
        best_of(ROUNDS, || Ok([flow.drain(&[("people", &many)])?, flow.drain(&[("people", &few)])?]))?;
    compare(report, ["`keys`, with a million keys", "a thousand keys"], times, COUNT, 5.0);
    Ok(())
}

fn compare(report: &mut Report, names: [&str; 2], times: [Time; 2], records: usize, most: f64) {
    let [ours, theirs] = times.map(|time| time.cpu * 1e6 / records as f64);
    report.judge(&[names[0], &figure(ours), names[1], &figure(theirs)], ours / theirs, AtMost(most));
}
