//! What building costs: the size of executables, and build times beside those of plain crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use crate::lab::Lab;
use crate::measure::{Job, Time, best_of};
use crate::report::Target::AtMost;
use crate::report::{Report, figure};
use crate::workload::{self, PROJECT};

const ROUNDS: usize = 3;

pub fn size(lab: &Lab, report: &mut Report) -> Result<()> {
    for (name, config, most) in
        [("project", PROJECT.config()?, 2.5), ("merge", workload::source("merge")?, 4.5)]
    {
        lab.executable(name, &config)?;
        report.judge(&[&format!("`{name}`")], lab.megabytes_on_disk(name)?, AtMost(most));
    }
    Ok(())
}

pub fn times(lab: &Lab, report: &mut Report) -> Result<()> {
    rebuilds(lab, report)?;
    first_build(lab, report)
}

fn rebuilds(lab: &Lab, report: &mut Report) -> Result<()> {
    let (arrays, empty) = (workload::source("arrays")?, plain_crate(lab, "empty", "")?);
    let build = |config: &str, flags: &[&str]| lab.builder("edited", config)?.args(flags).run();
    let edited = || Ok::<_, anyhow::Error>(arrays.replace("10000", &novel_number()?.to_string()));
    let build_empty = || {
        fs::write(empty.join("src/main.rs"), format!("// {}\nfn main() {{}}\n", novel_number()?))?;
        cargo("build", &empty).arg("--release").run()
    };
    // The first round may compile the runtime too, and then is not the best.
    let [debug, release, empty] = best_of(ROUNDS + 1, || {
        Ok([build(&edited()?, &["--debug"])?, build(&edited()?, &[])?, build_empty()?])
    })?;
    compare(report, ["`arrays` after an edit, with `--debug`", "an empty crate"], [debug, empty], 5.0);
    compare(report, ["`arrays` after an edit", "an empty crate"], [release, empty], 15.0);

    let times = [build(&mappings(100)?, &[])?, build(&mappings(10)?, &[])?];
    compare(report, ["100 mappings", "10 mappings"], times, 10.0);
    Ok(())
}

fn first_build(lab: &Lab, report: &mut Report) -> Result<()> {
    let dependencies =
        "regex = \"1\"\nserde_json = \"1\"\ntokio = { version = \"1\", features = [\"full\"] }\n";
    let plain = plain_crate(lab, "plain", dependencies)?;
    cargo("fetch", &plain).run()?;
    let ours = lab.builder("first", &PROJECT.config()?)?;
    let ours = ours.with_variable("PIPESMITH_CACHE", lab.empty_folder("run/empty-cache")?);
    let times = [ours.run()?, cargo("build", &plain).arg("--release").run()?];
    compare(report, ["`project`, from an empty cache", "a crate of tokio, serde_json and regex"], times, 3.0);
    Ok(())
}

/// A config that no cache has seen, of mappings that all differ.
fn mappings(count: u128) -> Result<String> {
    let first = novel_number()?;
    let mapping = |number| {
        format!(
            "    - mapping: |
        root = this
        root.label_{number} = this.type.uppercase() + \"-{number}\"
        root.large = this.items.filter(item -> item.qty * item.cents > {number}).length()
"
        )
    };
    Ok("pipeline:\n  processors:\n".to_owned() + &(first..first + count).map(mapping).collect::<String>())
}

fn novel_number() -> Result<u128> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros())
}

fn plain_crate(lab: &Lab, name: &str, dependencies: &str) -> Result<PathBuf> {
    let folder = lab.path(name);
    fs::create_dir_all(folder.join("src"))?;
    let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    fs::write(folder.join("Cargo.toml"), format!("{package}[workspace]\n[dependencies]\n{dependencies}"))?;
    fs::write(folder.join("src/main.rs"), "fn main() {}\n")?;
    Ok(folder)
}

fn cargo(command: &str, folder: &Path) -> Job {
    let job = Job::new("cargo").args([command, "--manifest-path"]).arg(folder.join("Cargo.toml"));
    job.with_variable("CARGO_TARGET_DIR", folder.join("target"))
}

fn compare(report: &mut Report, names: [&str; 2], [ours, theirs]: [Time; 2], most: f64) {
    let cells = [names[0], &figure(ours.wall), names[1], &figure(theirs.wall)];
    report.judge(&cells, ours.wall / theirs.wall, AtMost(most));
}
