//! Runs the executable that this package builds.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The executable, in a folder of its own, so that each test starts with nothing stored.
pub struct Flow {
    folder: PathBuf,
}

impl Flow {
    pub fn new(test: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        Self { folder }
    }

    /// Gives it a few lines, and returns those that it writes. It must exit with 0.
    pub fn run(&self, args: &[&str], lines: &[&str]) -> Vec<String> {
        let mut child = Command::new(env!("CARGO_BIN_EXE_{{name}}"))
            .args(args)
            .current_dir(&self.folder)
            .env_remove("PIPESMITH_BROKER")
            .env_remove("PIPESMITH_DATA_DIR")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        for line in lines {
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        }
        drop(child.stdin.take());
        let output = child.wait_with_output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{log}");
        let written = String::from_utf8_lossy(&output.stdout);
        written.lines().map(str::to_owned).collect()
    }
}
