use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, ensure};
use pipesmith_codegen::unit_tests;

use crate::build::{self, Profile};
use crate::config::{self, Reading};
use crate::report::{self, Reported};

#[derive(clap::Args)]
pub struct Args {
    /// Configs, files of tests, or folders; `FOLDER/...` includes the folders below
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut tally = Tally::default();
    for config in configs(&args.paths)? {
        match test(&config, &args.reading, &mut tally) {
            Err(error) if error.is::<Reported>() => tally.failed += 1,
            other => other?,
        }
    }
    ensure!(tally.passed + tally.failed > 0, "there are no tests here; add `tests:` to a pipeline");
    report::print(format_args!("{} passed, {} failed\n", tally.passed, tally.failed))?;
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn configs(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut configs = BTreeSet::new();
    for path in config::expand_globs(paths)? {
        let (folder, below) = match path.parent().filter(|_| path.ends_with("...")) {
            Some(folder) => (Path::new(".").join(folder), "**/"),
            None if path.is_dir() => (path, ""),
            None => {
                configs.insert(unit_tests::config_of(&path));
                continue;
            }
        };
        let folder = glob::Pattern::escape(&folder.to_string_lossy());
        let patterns =
            ["yaml", "yml"].map(|extension| PathBuf::from(format!("{folder}/{below}*.{extension}")));
        let found = config::expand_globs(&patterns)?;
        configs.extend(
            found.iter().map(|file| unit_tests::config_of(file)).filter(|file| unit_tests::has_tests(file)),
        );
    }
    Ok(configs)
}

fn test(config: &Path, reading: &Reading, tally: &mut Tally) -> Result<()> {
    let mut cx = reading.compilation()?;
    let suite = unit_tests::compile(config, &mut cx);
    report::diagnostics(&mut cx)?;
    let suite = suite.ok_or(Reported)?;
    if suite.cases.is_empty() {
        return Ok(());
    }
    let program = build::executable(&suite.generated, &mut cx, &Profile::quickest())?.detach()?;
    for (index, case) in suite.cases.iter().enumerate() {
        let mut command = Command::new(&program);
        let ran =
            command.arg(index.to_string()).envs(case.environment.clone()).stdin(Stdio::null()).output()?;
        let (file, line) =
            (cx.sources.file(case.span.file).path.display(), cx.sources.position(case.span).line);
        if ran.status.success() {
            tally.passed += 1;
            report::print(format_args!("ok      {file}:{line}: {}\n", case.name))?;
        } else {
            tally.failed += 1;
            let said = [ran.stdout, ran.stderr].concat();
            let said: String =
                String::from_utf8_lossy(&said).lines().map(|line| format!("        {line}\n")).collect();
            report::print(format_args!("FAILED  {file}:{line}: {}\n{said}", case.name))?;
        }
    }
    Ok(())
}
