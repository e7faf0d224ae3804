//! Pipesmith beside Benthos.

use std::fs;

use anyhow::{Result, ensure};

use crate::lab::{Lab, sorted_lines};
use crate::measure::best_of;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{Report, figure};
use crate::workload::{self, MAIN, PROJECT, REPEATS, VARIED, Workload};

pub fn speed(lab: &Lab, report: &mut Report) -> Result<()> {
    let mut product = 1.0;
    for workload in &MAIN {
        product *= race(lab, report, workload, 3)?;
    }
    report.judge(&["Geometric mean", "", ""], product.powf(1.0 / MAIN.len() as f64), AtLeast(20.0));
    Ok(())
}

pub fn varied(lab: &Lab, report: &mut Report) -> Result<()> {
    VARIED.iter().try_for_each(|workload| race(lab, report, workload, 2).map(drop))
}

/// Gives how many times as fast Pipesmith is, by CPU time on one core, from a file to a file.
fn race(lab: &Lab, report: &mut Report, workload: &Workload, rounds: usize) -> Result<f64> {
    let (our_output, their_output) = (lab.path("ours"), lab.path("theirs"));
    let ours = workload.job(lab, REPEATS)?.writing(&our_output).on_cores(1);
    let theirs = lab.benthos_run(&lab.write("tuned.yaml", workload.batched_config()?)?);
    let theirs = theirs.reading(&lab.input(workload.data, 1)?).writing(&their_output);
    let theirs = theirs.with_variable("GOGC", "800").on_cores(1);
    let [ours, theirs] = best_of(rounds, || Ok([ours.run()?, theirs.run()?]))?;

    // Benthos may reorder batches.
    let (written, expected) = (fs::read_to_string(our_output)?, fs::read_to_string(their_output)?);
    let once = &written.as_bytes()[..written.len() / REPEATS];
    ensure!(
        !once.is_empty()
            && written.as_bytes() == once.repeat(REPEATS)
            && sorted_lines(str::from_utf8(once)?) == sorted_lines(&expected),
        "{}: Pipesmith and Benthos wrote different lines",
        workload.name
    );

    let (ours, theirs) =
        (workload.microseconds_each(ours.cpu, REPEATS), workload.microseconds_each(theirs.cpu, 1));
    let cells = [&workload.label(), &figure(ours), &figure(theirs)];
    report.judge(&cells.map(String::as_str), theirs / ours, AtLeast(workload.target));
    report.speedups.push((workload.name, theirs / ours));
    Ok(theirs / ours)
}

pub fn footprint(lab: &Lab, report: &mut Report) -> Result<()> {
    for workload in &MAIN {
        let ours = workload.job(lab, REPEATS)?.peak_megabytes(&lab.path("peak"))?;
        // Benthos is slow at its defaults, and less input can only lower its peak.
        let few = lab.write("few", workload.data.records(20_000))?;
        let benthos = lab.benthos_run(&lab.write("untuned.yaml", workload.config()?)?);
        let theirs = benthos.reading(&few).peak_megabytes(&lab.path("peak"))?;
        compare(report, &format!("Peak memory of {}", workload.label()), [ours, theirs], "MB", 0.5);
    }

    let config = PROJECT.config()?;
    let start =
        [lab.executable(PROJECT.name, &config)?, lab.benthos_run(&lab.write("untuned.yaml", &config)?)];
    let long = lab.write("long.yaml", long_config()?)?;
    let check = [lab.pipesmith().arg("check").arg(&long), lab.benthos().arg("lint").arg(&long)];
    for (measure, [ours, theirs], most) in
        [("Start to exit, with no input", start, 0.1), ("`check` or `lint` of 500 lines", check, 1.0)]
    {
        let times = best_of(10, || Ok([ours.run()?, theirs.run()?]))?;
        compare(report, measure, times.map(|time| time.wall * 1e3), "ms", most);
    }
    Ok(())
}

fn compare(report: &mut Report, measure: &str, figures: [f64; 2], unit: &str, most: f64) {
    let [ours, theirs] = figures.map(|number| format!("{} {unit}", figure(number)));
    report.judge(&[measure, &ours, &theirs], figures[0] / figures[1], AtMost(most));
}

/// The processors of the main workloads, again and again until they fill 500 lines.
fn long_config() -> Result<String> {
    let mut config = String::from("pipeline:\n  processors:\n");
    for workload in MAIN.iter().cycle() {
        if config.lines().count() >= 500 {
            break;
        }
        config += workload::source(workload.name)?.split_once("  processors:\n").unwrap_or_default().1;
    }
    Ok(config)
}
