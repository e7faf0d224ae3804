//! Pipesmith beside itself: with types, with more cores, and with more input.

use std::fs;

use anyhow::{Result, ensure};

use crate::data::EVENTS;
use crate::lab::Lab;
use crate::measure::{Job, Time, best_of};
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Report, figure};
use crate::workload::{self, MAIN, REPEATS};

const TYPED_ROUNDS: usize = 15;
/// Enough to outlast a spell in which a host runs both virtual cores on one real one.
const CORES_ROUNDS: usize = 45;

pub fn typed(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in MAIN.iter().filter(|workload| workload.data.name == EVENTS.name) {
        let config = workload::source("event-schema")? + &workload::source(workload.name)?;
        let typed = lab.executable(&format!("{}-typed", workload.name), &config)?;
        let jobs = [typed.reading(&lab.input(&EVENTS, REPEATS)?), workload.job(lab, REPEATS)?];
        let rounds = back_to_back(lab, jobs.map(|job| job.on_cores(1)), TYPED_ROUNDS, |time| time.cpu)?;
        let [typed, untyped] = median(rounds).map(|seconds| workload.microseconds_each(seconds, REPEATS));
        report.row(&[&workload.label(), &figure(untyped), &figure(typed), &figure(typed / untyped)]);
    }
    Ok(())
}

pub fn cores(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let job = workload.job(lab, REPEATS)?;
        let jobs = [1, 2].map(|count| job.clone().on_cores(count));
        let rounds = back_to_back(lab, jobs, CORES_ROUNDS, |time| time.wall)?;
        let least = |side: usize| rounds.iter().map(|round| round[side]).fold(f64::INFINITY, f64::min);
        let [one, two] = [0, 1].map(|side| workload.microseconds_each(least(side), REPEATS));
        let [median_one, median_two] = median(rounds);
        let cells: [&str; 4] =
            [&workload.label(), &figure(median_one / median_two), &figure(one), &figure(two)];
        report.judge(&cells, one / two, AtLeast(1.7));
    }
    Ok(())
}

/// Times two jobs that must write the same bytes, in each of `count` rounds.
fn back_to_back(lab: &Lab, jobs: [Job; 2], count: usize, seconds: fn(Time) -> f64) -> Result<Vec<[f64; 2]>> {
    let ([first, second], outputs) = (jobs, [lab.path("ours"), lab.path("theirs")]);
    let jobs = [first.writing(&outputs[0]), second.writing(&outputs[1])];
    let rounds = (0..count).map(|_| Ok([jobs[0].run()?, jobs[1].run()?].map(seconds)));
    let rounds = rounds.collect::<Result<_>>()?;
    ensure!(fs::read(&outputs[0])? == fs::read(&outputs[1])?, "{outputs:?} differ");
    Ok(rounds)
}

/// The round whose ratio is the median.
fn median(mut rounds: Vec<[f64; 2]>) -> [f64; 2] {
    rounds.sort_by(|[a, b], [c, d]| (a / b).total_cmp(&(c / d)));
    rounds[rounds.len() / 2]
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
