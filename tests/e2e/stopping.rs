//! How a pipeline waits for a slow reader, and how its run ends: by a signal, or on what it can't read or write.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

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
shutdown_timeout: 3m
"#;

fn shouter() -> Scratch {
    let scratch = Scratch::with(&[("pipeline.yaml", CONFIG), ("empty.txt", "")]);
    scratch.build("pipeline.yaml");
    scratch
}

#[test]
fn a_run_exits_0_only_if_it_wrote_all_that_it_read() {
    let scratch = shouter();
    a_signal_keeps_whole_lines(&scratch);
    unreadable_input_fails_after_what_came_before(&scratch);
    a_failed_write_keeps_its_input_file(&scratch);
    a_closed_pipe_fails(&scratch);
    a_full_disk_fails_and_leaves_whole_lines(&scratch);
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

fn a_full_disk_fails_and_leaves_whole_lines(scratch: &Scratch) {
    let full = finish(&mut scratch.command("sh", &["-c", "./built >/dev/full"]), "a\n").failed();
    assert!(full.contains("cannot write to stdout: No space left"), "{full}");

    let error = finish(&mut scratch.capped(&["-f 1"], &[]), "@full\n".repeat(1000)).failed();
    assert!(error.contains("cannot write to out/FULL: File too large"), "{error}");
    assert_eq!(scratch.read("out/FULL").replace("@FULL\n", ""), "");
}

#[test]
fn a_stalled_reader_stops_the_input_and_a_signal_then_loses_nothing() {
    /// Past this, the input was never made to wait.
    const ENDLESS: usize = 200 << 20;
    let scratch = shouter();
    for width in [1, 100, 100_000] {
        let line = |number: usize| format!("{}{number}\n", "0".repeat(width - 1));
        let fed = &AtomicUsize::new(0);
        // The pipe's readers end inside the scope, so a failure can't leave the feeder waiting.
        std::thread::scope(|scope| {
            let (unread, mut stdin) = std::io::pipe().unwrap();
            let mut command = scratch.built(&["--threads", "4", "--log-level", "error"]);
            let mut run = Running::start(command.stdin(unread.try_clone().unwrap()).stdout(Stdio::piped()));
            let mut lines =
                BufReader::new(run.0.stdout.take().unwrap()).lines().map(|got| got.unwrap() + "\n");
            scope.spawn(move || {
                let mut input = (0..).map(line);
                while let Some(line) = input.next().filter(|line| stdin.write_all(line.as_bytes()).is_ok()) {
                    fed.fetch_add(line.len(), Relaxed);
                }
            });
            assert_eq!(lines.next().unwrap(), line(0));
            // A slow machine can only end this wait early, which asks less of the pipeline.
            let mut before = 0;
            while before != fed.load(Relaxed) && before < ENDLESS {
                before = fed.load(Relaxed);
                std::thread::sleep(Duration::from_millis(300));
            }
            let status = std::fs::read_to_string(format!("/proc/{}/status", run.0.id())).unwrap();
            let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
            assert!(peak.parse::<usize>().unwrap() < 62_500, "{peak} KiB for lines of {width} bytes");

            let reader = scope.spawn(move || {
                lines.fold(1, |written, got| {
                    assert!(got == line(written), "line {written} is missing or cut");
                    written + 1
                })
            });
            assert_eq!(run.terminate(), Some(0));
            // The pipe resumes in the first line that was not written, which the signal may have cut.
            let second_unread = BufReader::new(unread).lines().nth(1).unwrap().unwrap();
            assert_eq!(second_unread.parse::<usize>(), Ok(reader.join().unwrap() + 1));
        });
    }
}
