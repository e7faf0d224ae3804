use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use pipesmith_codegen::infer::{self, Sample};

use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// A file of JSON records, or `-` for stdin
    sample: PathBuf,
    /// What to call the records' type
    #[arg(long, default_value = "record")]
    name: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let sample = read(&args.sample).with_context(|| format!("cannot read {}", args.sample.display()))?;
    ensure!(!sample.is_empty(), "{} holds no records", args.sample.display());
    report::print(infer::types(&sample, &args.name))
}

fn read(path: &Path) -> Result<Sample> {
    let source: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut sample = Sample::default();
    let text = BufReader::new(pipesmith_host::text::Reader::new(source));
    for record in serde_json::Deserializer::from_reader(text).into_iter() {
        sample.add(&record.context("it is not JSON")?);
    }
    Ok(sample)
}
