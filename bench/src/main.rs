//! Measures Pipesmith against its targets. `bench/run` installs the peers and starts this.

mod chart;
mod data;
mod lab;
mod measure;
mod parts;
mod report;
mod workload;

use std::process::ExitCode;

use anyhow::Result;
use lab::Lab;
use parts::{builds, dataflows, peer, scaling};
use report::Report;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/speed.svg";

struct Part {
    name: &'static str,
    measures: &'static str,
    columns: &'static [&'static str],
    run: fn(&Lab, &mut Report) -> Result<()>,
}

const RACE: &[&str] = &["Workload", "Pipesmith, µs", "Benthos, µs", "Times as fast", "Target"];

const PARTS: &[Part] = &[
    Part { name: "speed", measures: "CPU time, against Benthos", columns: RACE, run: peer::speed },
    Part { name: "varied", measures: "the same, on other kinds of data", columns: RACE, run: peer::varied },
    Part {
        name: "typed",
        measures: "the JSON workloads with a schema and without",
        columns: &["Workload", "Untyped, µs", "Typed, µs", "Ratio"],
        run: scaling::typed,
    },
    Part {
        name: "cores",
        measures: "wall time on two cores and on one",
        columns: &[
            "Workload",
            "Ratio in the median round",
            "One core, µs",
            "Two cores, µs",
            "Times as fast",
            "Target",
        ],
        run: scaling::cores,
    },
    Part {
        name: "flat",
        measures: "time and memory at ten times the input",
        columns: &["Measure", "100,000 messages", "1,000,000", "Ratio", "Target"],
        run: scaling::flat,
    },
    Part {
        name: "footprint",
        measures: "peak memory, start to exit, and `check`, against Benthos",
        columns: &["Measure", "Pipesmith", "Benthos", "Ratio", "Target"],
        run: peer::footprint,
    },
    Part {
        name: "size",
        measures: "executables",
        columns: &["Executable", "MB", "Target"],
        run: builds::size,
    },
    Part {
        name: "dataflows",
        measures: "`merge`, `windows` and large state, fully synced",
        columns: &["Dataflow", "µs", "Compared with", "µs", "Ratio", "Target"],
        run: dataflows::synced,
    },
    Part {
        name: "builds",
        measures: "build time after an edit, as a config grows, and from an empty cache",
        columns: &["Build", "Seconds", "Compared with", "Seconds", "Ratio", "Target"],
        run: builds::times,
    },
];

fn main() -> Result<ExitCode> {
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    let writes_page = names.extract_if(.., |name| name == "--write").count() > 0;
    if names.iter().any(|name| PARTS.iter().all(|part| part.name != name)) {
        eprintln!("usage: bench/run [--write] [PART...]\n\n  --write    puts the tables in {PAGE}\n");
        PARTS.iter().for_each(|part| eprintln!("  {:10} {}", part.name, part.measures));
        eprintln!("\nA run that has both `speed` and `varied` draws {CHART}.");
        return Ok(ExitCode::from(if names == ["--help"] { 0 } else { 2 }));
    }
    let (lab, mut report) = (Lab::from_environment()?, Report::default());
    for part in PARTS.iter().filter(|part| names.is_empty() || names.iter().any(|name| name == part.name)) {
        report.begin(part.name, part.columns);
        (part.run)(&lab, &mut report)?;
        if writes_page {
            report.write_into(PAGE)?;
        }
        if report.speedups.len() == workload::MAIN.len() + workload::VARIED.len() {
            std::fs::write(CHART, chart::draw(&std::mem::take(&mut report.speedups)))?;
        }
    }
    // The inputs take gigabytes.
    lab.empty_folder("run")?;
    Ok(report.finish())
}
