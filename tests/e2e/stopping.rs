//! How a pipeline's run ends: by a signal, or on what it can't read or write.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::support::{Running, Scratch, finish};

const CONFIG: &str = r#"
input:
  sequence:
    inputs:
      - stdin: {}
      - file: {paths: ["${AFTER:empty.txt}"], delete_on_finish: true}
pipeline:
  processors:
    - mapping: root = content().uppercase()
output:
  switch:
    cases:
      - check: content().string().has_prefix("@")
        output:
          file: {path: 'out/${! content().slice(1) }'}
      - output:
          stdout: {}
"#;

#[test]
fn a_run_exits_0_only_if_it_wrote_all_that_it_read() {
    let scratch = Scratch::with(&[("pipeline.yaml", CONFIG), ("empty.txt", "")]);
    scratch.build("pipeline.yaml");
    a_signal_keeps_whole_lines(&scratch);
    unreadable_input_fails_after_what_came_before(&scratch);
    a_failed_write_keeps_its_input_file(&scratch);
    a_closed_pipe_fails(&scratch);
}

fn a_signal_keeps_whole_lines(scratch: &Scratch) {
    let mut run = Running::start(scratch.built(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()));
    let (mut stdin, stdout) = (run.0.stdin.take().unwrap(), run.0.stdout.take().unwrap());
    let mut lines = BufReader::new(stdout).lines().map(Result::unwrap);
    stdin.write_all(b"whole\nhal").unwrap();
    assert_eq!(lines.next().unwrap(), "WHOLE", "a line on an idle input comes out at once");
    assert_eq!(run.terminate(), Some(0));
    assert_eq!(lines.next(), None);
}

fn unreadable_input_fails_after_what_came_before(scratch: &Scratch) {
    let missing = finish(&mut scratch.built(&["-e", "AFTER=missing.txt"]), "a\n");
    assert_eq!(missing.stdout, "A\n");
    assert!(missing.failed().contains("cannot read missing.txt"));

    let long = finish(&mut scratch.built(&["--max-message-bytes", "100"]), format!("a\n{:101}\nb\n", ""));
    assert_eq!(long.stdout, "A\n");
    assert!(long.failed().contains("--max-message-bytes"));
}

fn a_failed_write_keeps_its_input_file(scratch: &Scratch) {
    let mut run = scratch.built(&["-e", "AFTER=names.txt"]);
    scratch.write("names.txt", "@a\n@../b\n");
    assert!(finish(&mut run, "").failed().contains("out/../B leaves out/"));
    assert!(scratch.path("names.txt").exists() && !scratch.path("B").exists());

    scratch.write("names.txt", "@a\n");
    finish(&mut run, "").succeeded();
    assert_eq!(scratch.read("out/A"), "@A\n@A\n");
    assert!(!scratch.path("names.txt").exists());
}

fn a_closed_pipe_fails(scratch: &Scratch) {
    scratch.write("many.txt", "more than any pipe holds\n".repeat(100_000));
    let mut command = scratch.built(&[]);
    command
        .stdin(File::open(scratch.path("many.txt")).unwrap())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut run = Running::start(&mut command);
    drop(run.0.stdout.take());
    assert!(
        std::io::read_to_string(run.0.stderr.take().unwrap()).unwrap().contains("cannot write to stdout")
    );
    assert_eq!(run.0.wait().unwrap().code(), Some(1));
}
