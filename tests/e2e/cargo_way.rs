//! Projects that `pipesmith new` writes, built by plain Cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use pipesmith_codegen::cargo::Caller;

use crate::manual::{page, session};
use crate::support::{Finished, Scratch, finish, repository};

/// A project that was just made from a template.
pub struct Project<'a> {
    scratch: &'a Scratch,
    name: &'a str,
}

impl<'a> Project<'a> {
    pub fn new(scratch: &'a Scratch, template: &'a str) -> Self {
        finish(&mut scratch.pipesmith(&["new", template, "--template", template]), "").succeeded();
        Self { scratch, name: template }
    }

    /// The next project takes over the copy of the libraries, which Cargo has compiled already.
    fn followed_by(self, template: &'a str) -> Self {
        let next = Self::new(self.scratch, template);
        let vendor = |project: &Self| self.scratch.path(project.name).join("vendor");
        fs::remove_dir_all(vendor(&next)).unwrap();
        fs::rename(vendor(&self), vendor(&next)).unwrap();
        next
    }

    /// The dev profile goes the same way as release, in a fraction of the time.
    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.scratch.shell(&line.replace(" --release", ""));
        shell.current_dir(self.scratch.path(self.name)).env_remove("RUSTFLAGS");
        shell.env("CARGO_PROFILE_DEV_DEBUG", "false");
        shell.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-way"));
        shell
    }

    fn does_what_its_readme_says(&self) {
        let blocks = page::blocks(&self.scratch.path(self.name).join("README.md"));
        let shown = blocks.iter().find(|block| block.language() == "console").unwrap();
        assert!(session::run(shown, |line| self.shell(line)) > 0);
        self.passes_its_tests();
    }

    pub fn passes_its_tests(&self) {
        let tested = finish(&mut self.shell("cargo test"), "").succeeded();
        assert!(tested.lines().any(|line| line.starts_with("test ") && line.ends_with("... ok")), "{tested}");
    }

    /// `cargo run`, while a file has one change.
    fn run_edited(&self, file: &str, old: &str, new: &str, stdin: &str) -> Finished {
        let file = format!("{}/{file}", self.name);
        let original = self.scratch.read(&file);
        self.scratch.write(&file, original.replace(old, new));
        let ran = finish(&mut self.shell("cargo run -q"), stdin);
        self.scratch.write(&file, original);
        ran
    }
}

#[test]
fn new_projects_build_and_follow_their_sources() {
    let scratch = Scratch::with(&[]);
    let project = Project::new(&scratch, "pipeline");
    project.does_what_its_readme_says();
    a_pipeline_is_rebuilt_and_checked_after_each_edit(&project);

    let project = project.followed_by("dataflow");
    project.does_what_its_readme_says();

    let project = project.followed_by("operators");
    project.does_what_its_readme_says();
    let said = project.run_edited("src/visits.rs", "(visit: Visit)", "(visit: Tally)", "").failed_to_build();
    assert!(
        said.contains("`count` takes `tally`, but gets `visit`") && said.contains("src/visits.rs:8:17"),
        "{said}"
    );
}

fn a_pipeline_is_rebuilt_and_checked_after_each_edit(project: &Project) {
    let order = "{\"id\":\"a\",\"quantity\":3,\"cents\":250}\n";
    let run_with = |edit: &str| project.run_edited("pipeline.yaml", "this.id", edit, order);
    assert_eq!(run_with("this.id.uppercase()").succeeded(), "{\"id\":\"A\",\"total\":750}\n");
    let said = run_with("this.idd").failed_to_build();
    assert!(said.contains("pipeline.yaml:21:") && said.contains("did you mean `id`?"), "{said}");
    let said = run_with("this.id.re_replace_all(\"a\", \"b\")").failed_to_build();
    assert!(said.contains("Cargo.toml") && said.contains("\"regex\""), "{said}");
}

#[test]
fn every_template_takes_the_projects_name() {
    for template in fs::read_dir(repository().join("templates")).unwrap() {
        let name = template.unwrap().file_name().into_string().unwrap();
        if name != "common" {
            let scratch = Scratch::with(&[]);
            let made = finish(&mut scratch.pipesmith(&["new", "demo", "--template", &name]), "");
            assert!(made.stderr.starts_with("Made demo"), "{}", made.stderr);
            for file in ["Cargo.toml", "Dockerfile", "README.md"] {
                let text = scratch.read(&format!("demo/{file}"));
                assert!(text.contains("demo") && !text.contains("{{"), "{name}'s {file}: {text}");
            }
        }
    }
}

#[test]
fn the_macro_and_the_command_emit_the_same_code() {
    for config in ["examples/log-parsing/pipeline.yaml", "examples/word-count/dataflow.yaml"] {
        let scratch = Scratch::with(&[]);
        let expanded = finish(scratch.pipesmith(&["expand"]).arg(repository().join(config)), "").succeeded();
        assert_eq!(
            pipesmith_codegen::cargo::main(
                &Caller { package: repository().to_owned(), file: None },
                Path::new(config),
                None
            )
            .code,
            Ok(expanded)
        );
    }
}
