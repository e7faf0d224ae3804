//! Pipesmith beside itself: with types, with more cores, and with more input.

use std::fs;

use anyhow::{Result, ensure};

use crate::data::EVENTS;
use crate::lab::Lab;
use crate::measure::{Job, Time, best_of};
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost};
use crate::workload::{self, MAIN, REPEATS};

const ROUNDS: usize = 5;

pub fn typed(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in MAIN.iter().filter(|workload| workload.data.name == EVENTS.name) {
        let config = workload::source("event-schema")? + &workload::source(workload.name)?;
        let typed = lab.executable(&format!("{}-typed", workload.name), &config)?;
        let jobs = [typed.reading(&lab.input(&EVENTS, REPEATS)?), workload.job(lab, REPEATS)?];
        let [typed, untyped] = time_alike(lab, jobs.map(|job| job.on_cores(1)))?
            .map(|time| workload.microseconds_each(time.cpu, REPEATS));
        let from = format!("{typed:.3} µs a message, against {untyped:.3}");
        report.row(&format!("typed / untyped: {}", workload.name), typed / untyped, AtMost(1.0), &from);
    }
    Ok(())
}

pub fn cores(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let job = workload.job(lab, REPEATS)?;
        let [one, two] = time_alike(lab, [1, 2].map(|count| job.clone().on_cores(count)))?;
        let from = format!("{:.3} s on one, {:.3} s on two", one.wall, two.wall);
        report.row(&format!("two cores / one: {}", workload.name), one.wall / two.wall, AtLeast(1.7), &from);
    }
    Ok(())
}

/// Times two jobs that must write the same bytes, in the same order.
fn time_alike(lab: &Lab, [first, second]: [Job; 2]) -> Result<[Time; 2]> {
    let outputs = [lab.path("ours"), lab.path("theirs")];
    let jobs = [first.writing(&outputs[0]), second.writing(&outputs[1])];
    let times = best_of(ROUNDS, || Ok([jobs[0].run()?, jobs[1].run()?]))?;
    ensure!(fs::read(&outputs[0])? == fs::read(&outputs[1])?, "{outputs:?} differ");
    Ok(times)
}

pub fn flat(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let [short, long] = [workload.job(lab, 1)?, workload.job(lab, 10)?];
        let times =
            best_of(ROUNDS, || Ok([short.clone().on_cores(1).run()?, long.clone().on_cores(1).run()?]))?;
        let (before, after) =
            (workload.microseconds_each(times[0].cpu, 1), workload.microseconds_each(times[1].cpu, 10));
        let from = format!("{before:.3} µs a message, then {after:.3}");
        report.row(
            &format!("ten times the input, time: {}", workload.name),
            after / before,
            AtMost(1.1),
            &from,
        );

        let (before, after) =
            (short.peak_megabytes(&lab.path("peak"))?, long.peak_megabytes(&lab.path("peak"))?);
        let from = format!("{before:.1} MB, then {after:.1}");
        report.row(
            &format!("ten times the input, memory: {}", workload.name),
            after / before,
            AtMost(1.2),
            &from,
        );
    }
    Ok(())
}
