//! The `pipesmith` command itself.

use serde_json::Value;

use crate::support::{Scratch, finish};

const GREETER: &str = r#"
pipeline:
  processors:
    - mapping: root = "${GREETING}, " + this.name
"#;

#[test]
fn an_executable_is_static_and_needs_neither_its_config_nor_its_secrets_to_build() {
    let scratch = Scratch::with(&[("greeter.yaml", GREETER)]);
    let secret = "a \"greeting\" given only to the build";
    finish(scratch.pipesmith(&["build", "greeter.yaml", "-o", "built"]).env("GREETING", secret), "")
        .succeeded();
    std::fs::remove_file(scratch.path("greeter.yaml")).unwrap();
    let bytes = std::fs::read(scratch.path("built")).unwrap();
    assert!(!bytes.windows(secret.len()).any(|window| window == secret.as_bytes()));
    if cfg!(target_os = "linux") {
        assert!(!has_interpreter(&bytes), "it is dynamically linked");
    }
    let greeted = finish(scratch.built(&[]).env("GREETING", "\"Hi\""), "{\"name\":\"Ada\"}\n").succeeded();
    assert_eq!(greeted, "\"Hi\", Ada\n");
    assert!(finish(scratch.built(&[]).env_remove("GREETING"), "").failed().contains("GREETING"));
}

/// Whether a 64-bit ELF file names a dynamic loader.
fn has_interpreter(elf: &[u8]) -> bool {
    const PT_INTERP: usize = 3;
    let number = |at: usize, width: usize| {
        elf[at..at + width].iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte))
    };
    let (table, entry_size, entries) = (number(0x20, 8), number(0x36, 2), number(0x38, 2));
    (0..entries).any(|entry| number(table + entry * entry_size, 4) == PT_INTERP)
}

#[test]
fn a_missing_cargo_is_named() {
    let scratch = Scratch::with(&[("pipeline.yaml", GREETER)]);
    let said = finish(scratch.pipesmith(&["build"]).env("PATH", ""), "").failed();
    assert!(said.contains("building needs Cargo"), "{said}");
}

#[test]
fn check_speaks_json_for_editors() {
    let scratch = Scratch::with(&[(
        "a.yaml",
        "\u{feff}pipeline:\r\n  processors:\r\n    - mapping: root = this.lenght()\r\n",
    )]);
    let checked = finish(&mut scratch.pipesmith(&["check", "a.yaml", "--format", "json"]), "");
    let found: Value = serde_json::from_str(&checked.stdout).unwrap();
    assert_eq!(checked.failed(), "");
    let at = &found[0]["at"];
    assert_eq!(
        (at["file"].as_str(), at["line"].as_u64(), at["column"].as_u64()),
        (Some("a.yaml"), Some(3), Some(28))
    );
    assert_eq!(found[0]["help"][0], "did you mean `length`?");
}

#[test]
fn blobl_writes_results_and_logs_failures() {
    let scratch = Scratch::with(&[]);
    let tried = finish(
        &mut scratch.pipesmith(&["blobl", "root = this.n * 2"]),
        "{\"n\":2}\n{\"n\":\"x\"}\n{\"n\":0.25}\n",
    );
    assert!(tried.stderr.contains("failed assignment (line 1)"), "{}", tried.stderr);
    assert_eq!(tried.succeeded(), "4\n0.5\n");
}

#[test]
fn the_cache_is_measured_and_cleared_without_touching_what_else_its_folder_holds() {
    let ours = ["pipesmith-target/release/a", "projects/flow_0123456789abcdef/a", "sdk-0123456789abcdef/a"];
    let theirs = ["projects/thesis/a", "projects/flow_chart/a", "sdk-android/a", "target/release/a"];
    let scratch = Scratch::with(&[]);
    ours.iter().chain(&theirs).for_each(|file| scratch.write(file, vec![0; 1_000_000]));
    let run = |args: &[&str]| finish(scratch.pipesmith(args).env("PIPESMITH_CACHE", "."), "").succeeded();
    assert!(run(&["cache"]).ends_with("\t3 MB\n"));
    assert!(run(&["cache", "clear"]).ends_with("\t0 MB\n"));
    assert!(ours.iter().all(|file| !scratch.path(file).exists()));
    assert!(theirs.iter().all(|file| scratch.path(file).exists()));
}

#[test]
fn an_earlier_releases_target_is_cleared_only_if_it_is_plainly_ours() {
    let project = "projects/flow_0123456789abcdef/a";
    let library = "target/release/deps/a";
    let survives = |others: &[&str]| {
        let scratch = Scratch::with(&[(library, ""), ("target/CACHEDIR.TAG", ""), ("lock", "the user's")]);
        others.iter().for_each(|file| scratch.write(file, ""));
        finish(scratch.pipesmith(&["cache", "clear"]).env("PIPESMITH_CACHE", "."), "").succeeded();
        assert_eq!(scratch.read("lock"), "the user's");
        scratch.path(library).exists()
    };
    assert!(!survives(&[project, "target/aarch64-unknown-linux-gnu/release/flow_0123456789abcdef"]));
    assert!(survives(&[]));
    for theirs in ["Cargo.toml", "target/debug/deps/a", "target/release/a", "target/wasm32-wasip2/release/a"]
    {
        assert!(survives(&[project, theirs]), "{theirs}");
    }
}

#[test]
fn a_wrong_flag_is_a_usage_error() {
    assert_eq!(finish(&mut Scratch::with(&[]).pipesmith(&["build", "--fast"]), "").code, Some(2));
}
