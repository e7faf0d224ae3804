use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use pipesmith_codegen::{Compilation, Options};

use crate::build::sdk::{self, Libraries};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, whose name is the package's
    name: PathBuf,
    /// What the project starts with
    #[arg(long, value_enum, default_value_t = Template::Pipeline)]
    template: Template,
    /// Depend on Pipesmith's repository, rather than on a copy in vendor/
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

#[derive(ValueEnum, Clone, Copy)]
enum Template {
    /// A Benthos pipeline with declared types
    Pipeline,
    /// An SDF dataflow that merges two topics
    Dataflow,
    /// A dataflow whose steps are functions in Rust modules of your own
    Operators,
    /// A pipeline that loads a Kafka topic into a MySQL table
    KafkaToSql,
}

/// The folders that Cargo makes beside an executable.
const RESERVED: [&str; 4] = ["build", "deps", "examples", "incremental"];

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = &args.name;
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    ensure!(
        is_valid,
        "`{name}` can't name a package: use letters, digits, `-` and `_`, and start with a letter"
    );
    ensure!(
        !name.starts_with("pipesmith"),
        "`{name}` could clash with Pipesmith's own packages; choose another name"
    );
    ensure!(!RESERVED.contains(&name), "Cargo keeps the name `{name}` for itself; choose another");
    ensure!(!folder.exists(), "{} exists already", folder.display());
    write(folder, name, &args).with_context(|| format!("cannot write {}", folder.display()))?;
    eprintln!("Made {0}. Next: cd {0} && cargo build --release, and see its README.md", folder.display());
    Ok(ExitCode::SUCCESS)
}

fn write(folder: &Path, name: &str, args: &Args) -> Result<()> {
    let template = args.template.to_possible_value().context("every template has a name")?;
    let own = format!("templates/{}/", template.get_name());
    let files: BTreeMap<_, _> = sdk::files("templates/common/").chain(sdk::files(&own)).collect();
    let config = *files.keys().find(|file| file.ends_with(".yaml")).context("every template has a config")?;
    // The manifest's dependencies are whatever these need.
    for (file, bytes) in files.iter().filter(|(file, _)| **file == config || file.starts_with("src/")) {
        put(&folder.join(file), bytes)?;
    }
    let mut cx = Compilation::new(Options { package: Some(folder.to_owned()), ..Options::default() });
    let graph = pipesmith_codegen::check(&folder.join(config), &mut cx).with_context(|| cx.render(false))?;
    let libraries = match &args.git {
        Some(url) => Libraries::Git(url.clone()),
        None => Libraries::vendored(folder)?,
    };
    let source = |member: &str| libraries.source_of(member);
    let generated = pipesmith_codegen::compile(graph, &mut cx);
    // The first edit of a mapping is likely to call a method, which should need no edit of the manifest.
    let has_mappings = generated.features.iter().any(|feature| feature == "bloblang");
    let more_features: &[&str] = if has_mappings { &["macros", "methods"] } else { &["macros"] };
    let dependencies = pipesmith_codegen::cargo::dependency_lines(&generated, source, more_features);
    let blanks = [
        ("name", name),
        ("config", config),
        ("dependencies", &dependencies),
        ("codegen", &source("codegen")),
    ];
    for (file, bytes) in &files {
        let text = str::from_utf8(bytes)?.to_owned();
        let text =
            blanks.iter().fold(text, |text, (blank, value)| text.replace(&format!("{{{{{blank}}}}}"), value));
        // These two spellings keep Git and Cargo from taking a template for part of this repository.
        put(&folder.join(file.replace("dot-", ".").trim_end_matches(".in")), text.as_bytes())?;
    }
    Ok(fs::write(folder.join("Cargo.lock"), sdk::lock_file()?)?)
}

fn put(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, bytes)
}
