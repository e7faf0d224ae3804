//! Shows that a long build is moving: a live line on a terminal, and a few plain lines in a log.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(15);

pub struct Progress {
    on_terminal: bool,
    crates: usize,
    started: Instant,
    last_line: Instant,
}

impl Progress {
    pub fn start(is_first_build: bool) -> Self {
        if is_first_build {
            eprintln!("Compiling the runtime. This takes a few minutes, once; later builds take seconds.");
        }
        let now = Instant::now();
        Self { on_terminal: std::io::stderr().is_terminal(), crates: 0, started: now, last_line: now }
    }

    pub fn compiled(&mut self, name: &str) {
        self.crates += 1;
        let line =
            format!("Compiled {name} ({} so far, {} s)", self.crates, self.started.elapsed().as_secs());
        if self.on_terminal {
            eprint!("\r{line}\x1b[K");
        } else if self.last_line.elapsed() >= BETWEEN_PLAIN_LINES {
            eprintln!("{line}");
            self.last_line = Instant::now();
        }
    }

    pub fn finish(self) {
        if self.on_terminal && self.crates > 0 {
            eprint!("\r\x1b[K");
        }
    }
}
