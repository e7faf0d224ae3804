//! What a run says of itself with nothing added: its progress, its totals, and which flags it lacks.

use crate::support::{Scratch, eventually, finish};

const PIPELINE: &str = r#"
input:
  file: {paths: [numbers.txt]}
pipeline:
  processors:
    - mapping: root = if this == 2 { throw("two") } else if this == 3 { deleted() } else { this }
    - try: [{mapping: root = this}, {mapping: 'root = if this == 5 { throw("five") }'}]
    - catch: [{mapping: 'root = if this == 5 { error_source_path() } else { this }'}]
    - mapping: root = if content() == "1" { throw("one") }
    - sleep: {duration: "${PAUSE:0s}"}
output:
  file: {path: out.txt}
"#;

#[test]
fn a_run_shows_its_progress_on_a_terminal_and_ends_with_its_totals() {
    let scratch = Scratch::with(&[("pipeline.yaml", PIPELINE), ("numbers.txt", "1\n2\n3\n4\n5\n")]);
    scratch.build("pipeline.yaml");
    let run = finish(&mut scratch.built(&[]), "");
    assert!(run.stderr.contains("read=5 written=4 failed=1") && !run.stderr.contains('█'), "{run:?}");
    assert_eq!(scratch.read("out.txt"), "1\n2\n4\npipeline.processors.1.try.1\n");

    let line = "echo $$ >pid; exec ./built -e PAUSE=1h";
    let mut terminal = scratch.command("script", &["--quiet", "--command", line, "/dev/null"]);
    terminal.env("TERM", "xterm").env("SHELL", "/bin/sh").stdin(std::process::Stdio::piped());
    let _terminal = scratch.start_writing_to(&mut terminal, "screen");
    let screen = || String::from_utf8_lossy(&std::fs::read(scratch.path("screen")).unwrap()).into_owned();
    eventually("the bar is drawn", || screen().contains("█ 100%  5 read"));
    finish(&mut scratch.shell("kill -KILL $(cat pid)"), "").succeeded();
}

#[test]
fn nothing_is_linked_to_serve_unless_it_is_asked_for() {
    let scratch = Scratch::with(&[("pipeline.yaml", PIPELINE)]);
    let linked = |flags: &[&str]| {
        let rust = finish(scratch.pipesmith(&["expand"]).args(flags), "").succeeded();
        ["tally", "exporter", "endpoints", "ui"].map(|part| u8::from(rust.contains(&format!("::{part}::"))))
    };
    assert_eq!(linked(&[]), [0, 0, 0, 0]);
    assert_eq!(linked(&["-s", "http.enabled=false"]), [0, 0, 0, 0]);
    assert_eq!(linked(&["-s", "metrics.prometheus.file_output_path=m.prom"]), [1, 1, 0, 0]);
    assert_eq!(linked(&["-s", "http.address=localhost:0"]), [1, 1, 1, 0]);
    assert_eq!(linked(&["--with", "http"]), [1, 1, 1, 0]);
    assert_eq!(linked(&["--with", "ui"]), [1, 1, 1, 1]);
}
