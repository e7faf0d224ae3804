use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use pipesmith_codegen::Compilation;
use pipesmith_codegen::source::Text;
use pipesmith_codegen::yaml::Yaml;

use crate::build::{self, Profile};
use crate::report::{self, Reported};

#[derive(clap::Args)]
pub struct Args {
    /// Such as `root = this.name.uppercase()`
    #[arg(required_unless_present = "file")]
    mapping: Option<String>,
    /// Read the mapping from a file
    #[arg(short, long, conflicts_with = "mapping")]
    file: Option<PathBuf>,
    /// Give each line to `this` as a string, not as JSON
    #[arg(short, long)]
    raw: bool,
    /// Indent results that are JSON
    #[arg(short, long)]
    pretty: bool,
}

const AS_STRING: &str = "root = content().string().format_json(escape_html: false)";
const INDENT: &str = r#"root = this.format_json(indent: "  ", escape_html: false) | content()"#;

pub fn run(args: Args) -> Result<ExitCode> {
    let mut cx = Compilation::default();
    let mapping = match (&args.mapping, &args.file) {
        (Some(mapping), _) => Some(cx.sources.add(Path::new("mapping"), mapping, false)),
        (None, file) => file.as_ref().and_then(|file| cx.open(file)),
    };
    let graph = mapping.and_then(|mapping| pipesmith_codegen::check_yaml(&pipeline(mapping, &args), &mut cx));
    report::diagnostics(&mut cx)?;
    let generated = pipesmith_codegen::compile(graph.ok_or(Reported)?, &mut cx);
    let executable = build::executable(&generated, &mut cx, &Profile::quickest())?;
    Err(executable.exec(&["--log-level".into(), "warn".into()]))
}

/// A pipeline that writes each result, and logs and drops each failure.
fn pipeline(mapping: Text, args: &Args) -> Yaml {
    let span = mapping.span();
    let step = |mapping: &str| Yaml::under("mapping", Yaml::string(Text::at(mapping, span)));
    let steps = [
        args.raw.then(|| step(AS_STRING)),
        Some(Yaml::under("mapping", Yaml::string(mapping))),
        // The engine logs a mapping's failure.
        Some(Yaml::under("catch", Yaml::list(vec![step("root = deleted()")], span))),
        args.pretty.then(|| step(INDENT)),
    ];
    Yaml::pipeline_of(steps.into_iter().flatten().collect(), span)
}
