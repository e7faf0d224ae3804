use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use crate::build::{self, Profile};
use crate::config::{self, Reading};

#[derive(clap::Args)]
pub struct Args {
    /// The config [default: dataflow.yaml, then pipeline.yaml]
    file: Option<PathBuf>,
    /// Where to write the executable [default: the config's name, without its extension]
    #[arg(short, long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    profile: Profile,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let file = config::file_or_default(args.file)?;
    let (graph, mut cx) = args.reading.check(&file)?;
    let name = Path::new(file.file_stem().context("the config's path has no file name")?);
    let output = match args.output {
        Some(folder) if folder.is_dir() => folder.join(name),
        output => output.unwrap_or_else(|| name.to_owned()),
    };
    let is_config =
        output.canonicalize().is_ok_and(|output| file.canonicalize().is_ok_and(|file| file == output));
    ensure!(!is_config, "the executable would replace {}; name another with -o", file.display());
    let generated = pipesmith_codegen::compile(graph, &mut cx);
    let bytes = build::executable(&generated, &mut cx, &args.profile)?.copy_to(&output)?;
    eprintln!("Built {} ({:.1} MB)", output.display(), bytes as f64 / 1e6);
    Ok(ExitCode::SUCCESS)
}
