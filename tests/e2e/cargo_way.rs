//! Projects that `pipesmith new` writes, built by plain Cargo.

use std::path::Path;
use std::process::Command;

use pipesmith_codegen::cargo::Caller;

use crate::support::{Scratch, finish, repository};

/// Cargo in the project. The dev profile goes the same way as release, in a fraction of the time.
fn cargo(scratch: &Scratch, project: &str, args: &[&str]) -> Command {
    let mut cargo = scratch.command("cargo", args);
    cargo.current_dir(scratch.path(project)).env_remove("RUSTFLAGS").env("CARGO_PROFILE_DEV_DEBUG", "false");
    cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-way"));
    cargo
}

#[test]
fn new_projects_build_and_follow_their_sources() {
    let scratch = Scratch::with(&[]);
    finish(&mut scratch.pipesmith(&["new", "demo"]), "").succeeded();
    finish(&mut scratch.pipesmith(&["new", "tally", "--template", "operators"]), "").succeeded();
    a_pipeline_is_rebuilt_and_checked_after_each_edit(&scratch);
    // The copies are alike, and Cargo has compiled the first already.
    std::fs::remove_dir_all(scratch.path("tally/vendor")).unwrap();
    std::fs::rename(scratch.path("demo/vendor"), scratch.path("tally/vendor")).unwrap();
    operators_run_and_are_checked_where_they_are_written(&scratch);
}

fn a_pipeline_is_rebuilt_and_checked_after_each_edit(scratch: &Scratch) {
    let order = "{\"id\":\"a\",\"quantity\":3,\"cents\":250}\n";
    assert_eq!(
        finish(&mut cargo(scratch, "demo", &["run", "-q"]), order).succeeded(),
        "{\"id\":\"a\",\"total\":750}\n"
    );

    let original = scratch.read("demo/pipeline.yaml");
    let run_with = |edit: &str| {
        scratch.write("demo/pipeline.yaml", original.replace("root.id = this.id", edit));
        finish(&mut cargo(scratch, "demo", &["run", "-q"]), order)
    };
    assert_eq!(run_with("root.name = this.id").succeeded(), "{\"name\":\"a\",\"total\":750}\n");
    let said = run_with("root.id = this.idd").failed_to_build();
    assert!(said.contains("pipeline.yaml:16:") && said.contains("did you mean `id`?"), "{said}");
    let said = run_with("root.id = this.id.re_match(\"a\")").failed_to_build();
    assert!(said.contains("Cargo.toml") && said.contains("\"regex\""), "{said}");
}

fn operators_run_and_are_checked_where_they_are_written(scratch: &Scratch) {
    let run =
        |args: &[&str], stdin: &str| finish(cargo(scratch, "tally", &["run", "-q", "--"]).args(args), stdin);
    run(&["produce", "visits"], "{\"page\":\"/a?x\"}\n{\"page\":\"/a\"}\n").succeeded();
    run(&["--from-beginning", "--drain"], "").succeeded();
    let tallies = run(&["consume", "tallies", "-Bd"], "").succeeded();
    assert_eq!(tallies, "{\"page\":\"/a\",\"visits\":1}\n{\"page\":\"/a\",\"visits\":2}\n");

    let mistaken = scratch.read("tally/src/visits.rs").replace("count(visit: Visit)", "count(visit: Tally)");
    scratch.write("tally/src/visits.rs", mistaken);
    let said = run(&[], "").failed_to_build();
    assert!(
        said.contains("`count` takes `tally`, but gets `visit`") && said.contains("src/visits.rs:11:17"),
        "{said}"
    );
}

#[test]
fn every_template_checks() {
    for template in std::fs::read_dir(repository().join("templates")).unwrap() {
        let name = template.unwrap().file_name().into_string().unwrap();
        if name != "common" {
            let scratch = Scratch::with(&[]);
            let made = finish(&mut scratch.pipesmith(&["new", "demo", "--template", &name]), "");
            assert!(made.stderr.starts_with("Made demo"), "{}", made.stderr);
            assert!(!scratch.read("demo/Cargo.toml").contains("{{"));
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
