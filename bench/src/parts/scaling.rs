//! Pipesmith beside itself: with types, with more cores, and with more input.

use std::fs;

use anyhow::{Result, ensure};

use crate::data::EVENTS;
use crate::lab::Lab;
use crate::measure::{Job, Time, best_of};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Report, figure};
use crate::workload::{self, MAIN, REPEATS};

const ROUNDS: usize = 15;

pub fn typed(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in MAIN.iter().filter(|workload| workload.data.name == EVENTS.name) {
        let config = workload::source("event-schema")? + &workload::source(workload.name)?;
        let typed = lab.executable(&format!("{}-typed", workload.name), &config)?;
        let jobs = [typed.reading(&lab.input(&EVENTS, REPEATS)?), workload.job(lab, REPEATS)?];
        let [typed, untyped] = median_pair(lab, jobs.map(|job| job.on_cores(1)), |time| time.cpu)?
            .map(|seconds| workload.microseconds_each(seconds, REPEATS));
        report.row(&[&workload.label(), &figure(untyped), &figure(typed), &figure(typed / untyped)]);
    }
    Ok(())
}

pub fn cores(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let job = workload.job(lab, REPEATS)?;
        let [one, two] = median_pair(lab, [1, 2].map(|count| job.clone().on_cores(count)), |time| time.wall)?
            .map(|seconds| workload.microseconds_each(seconds, REPEATS));
        report.judge(&[&workload.label(), &figure(one), &figure(two)], one / two, AtLeast(1.7));
    }
    Ok(())
}

/// Times two jobs that must write the same bytes, and gives the round whose ratio is the median. A virtual
/// machine's speed drifts by more than these ratios, so only neighbouring runs can be compared.
fn median_pair(lab: &Lab, [first, second]: [Job; 2], seconds: fn(Time) -> f64) -> Result<[f64; 2]> {
    let outputs = [lab.path("ours"), lab.path("theirs")];
    let jobs = [first.writing(&outputs[0]), second.writing(&outputs[1])];
    let rounds = (0..ROUNDS).map(|_| Ok([jobs[0].run()?, jobs[1].run()?].map(seconds)));
    let mut rounds = rounds.collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|[a, b], [c, d]| (a / b).total_cmp(&(c / d)));
    ensure!(fs::read(&outputs[0])? == fs::read(&outputs[1])?, "{outputs:?} differ");
    Ok(rounds[ROUNDS / 2])
}

pub fn flat(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let [short, long] = [workload.job(lab, 1)?, workload.job(lab, 10)?];
        let times = best_of(3, || Ok([short.clone().on_cores(1).run()?, long.clone().on_cores(1).run()?]))?;
        let each =
            [workload.microseconds_each(times[0].cpu, 1), workload.microseconds_each(times[1].cpu, 10)];
        growth(report, &format!("Time of {}", workload.label()), each, "µs");
        // Queues fill to their bounds only when a thread is held up, so both sides get as much time for that.
        let peak = |job: &Job| job.clone().peak_megabytes(&lab.path("peak"));
        let short_peaks = (0..10).map(|_| peak(&short)).collect::<Result<Vec<_>>>()?;
        let peaks = [short_peaks.into_iter().fold(0.0, f64::max), peak(&long)?];
        growth(report, &format!("Memory of {}", workload.label()), peaks, "MB");
    }
    Ok(())
}

/// The target leaves room for noise.
fn growth(report: &mut Report, measure: &str, figures: [f64; 2], unit: &str) {
    let [before, after] = figures.map(|number| format!("{} {unit}", figure(number)));
    report.judge(&[measure, &before, &after], figures[1] / figures[0], AtMost(1.25));
}
