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
use report::Report;

struct Part {
    name: &'static str,
    measures: &'static str,
    run: fn(&Lab, &mut Report) -> Result<()>,
}

const PARTS: [Part; 10] = {
    use parts::{builds, dataflows, peer, scaling};
    [
        Part { name: "speed", measures: "CPU time, memory and size, against Benthos", run: peer::speed },
        Part { name: "varied", measures: "the second set of workloads, against Benthos", run: peer::varied },
        Part { name: "latency", measures: "start to exit, and `check`, against Benthos", run: peer::latency },
        Part { name: "typed", measures: "the JSON workloads with a schema and without", run: scaling::typed },
        Part { name: "cores", measures: "wall time on two cores and on one", run: scaling::cores },
        Part { name: "flat", measures: "time and memory at ten times the input", run: scaling::flat },
        Part { name: "dataflows", measures: "`merge` and `windows`, fully synced", run: dataflows::synced },
        Part { name: "state", measures: "a million keys against a thousand", run: dataflows::state },
        Part {
            name: "rebuilds",
            measures: "build time after an edit, and its growth",
            run: builds::rebuilds,
        },
        Part { name: "cold", measures: "build time from an empty cache", run: builds::cold },
    ]
};

fn main() -> Result<ExitCode> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    if names.iter().any(|name| PARTS.iter().all(|part| part.name != name)) {
        eprintln!("usage: bench/run [PART...]\n");
        PARTS.iter().for_each(|part| eprintln!("  {:10} {}", part.name, part.measures));
        return Ok(ExitCode::from(if names == ["--help"] { 0 } else { 2 }));
    }
    let (lab, mut report) = (Lab::from_environment()?, Report::start());
    for part in PARTS.iter().filter(|part| names.is_empty() || names.iter().any(|name| name == part.name)) {
        (part.run)(&lab, &mut report)?;
    }
    if report.speedups.len() == workload::MAIN.len() + workload::VARIED.len() {
        std::fs::write("docs/speed.svg", chart::draw(&report.speedups))?;
    }
    Ok(report.finish())
}
