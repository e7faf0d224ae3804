//! `run --watch`.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Running, Scratch, eventually};

const PIPELINE: &str = r#"pipeline: {processors: [mapping: 'from "greet.blobl"']}"#;
const HELLO: &str = r#"root = "hello " + content().string()"#;
const GOODBYE: &str = r#"root = "goodbye " + content().string()"#;

/// A watching command, whose stdout and stderr are the files `out` and `log`.
struct Watched {
    scratch: Scratch,
    running: Running,
}

impl Watched {
    fn start(scratch: Scratch, stdin: impl Into<Stdio>) -> Self {
        let [out, log] = ["out", "log"].map(|name| File::create(scratch.path(name)).unwrap());
        let mut command = scratch.pipesmith(&["run", "--watch", "--debug"]);
        let running = Running::start(command.stdin(stdin).stdout(out).stderr(log));
        Self { scratch, running }
    }

    /// As a careful editor does it: the file is never seen half written.
    fn save(&self, name: &str, text: &str) {
        self.scratch.write("saving", text);
        fs::rename(self.scratch.path("saving"), self.scratch.path(name)).unwrap();
    }

    /// A build takes its turn among those of all other tests, which `eventually` doesn't allow for.
    fn await_log(&mut self, words: &str, times: usize) {
        let deadline = Instant::now() + Duration::from_secs(3600);
        while self.scratch.read("log").matches(words).count() < times {
            let is_alive = self.running.0.try_wait().unwrap().is_none();
            assert!(is_alive && Instant::now() < deadline, "no `{words}` in {}", self.scratch.read("log"));
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn expect_answer(&mut self, line: &str, answer: &str) {
        writeln!(self.running.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        eventually(answer, || self.scratch.read("out").ends_with(answer));
    }
}

#[test]
fn a_saved_import_is_rebuilt_and_a_broken_one_leaves_the_old_process_running() {
    let scratch = Scratch::with(&[("pipeline.yaml", PIPELINE), ("greet.blobl", HELLO)]);
    let mut watched = Watched::start(scratch, Stdio::piped());
    watched.await_log("msg=ready", 1);
    watched.expect_answer("Ada", "hello Ada\n");

    watched.save("greet.blobl", "root = content().strnig()");
    watched.await_log("the last one keeps running", 1);
    assert!(watched.scratch.read("log").contains("greet.blobl:1:18"));
    watched.expect_answer("Bo", "hello Bo\n");

    watched.save("greet.blobl", GOODBYE);
    watched.await_log("msg=ready", 2);
    watched.expect_answer("Cy", "goodbye Cy\n");

    assert_eq!(watched.running.terminate(), Some(0));
    assert_eq!(watched.scratch.read("out"), "hello Ada\nhello Bo\ngoodbye Cy\n");
}

#[test]
fn a_config_may_start_broken_and_each_build_reads_a_sample_afresh() {
    let scratch = Scratch::with(&[("pipeline.yaml", PIPELINE), ("sample", "Ada\n")]);
    let sample = File::open(scratch.path("sample")).unwrap();
    let mut watched = Watched::start(scratch, sample);
    watched.await_log("The build failed; waiting for a change", 1);
    for (mapping, runs) in [(HELLO, 1), (GOODBYE, 2)] {
        watched.save("greet.blobl", mapping);
        watched.await_log("The run ended", runs);
    }
    assert_eq!(watched.running.terminate(), Some(0));
    assert_eq!(watched.scratch.read("out"), "hello Ada\ngoodbye Ada\n");
}
