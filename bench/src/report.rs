//! The table of results, printed a row at a time.

use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub struct Report {
    /// How many times as fast as Benthos each workload was.
    pub speedups: Vec<(&'static str, f64)>,
    missed: usize,
}

impl Report {
    pub fn start() -> Self {
        println!("{:44} {:>7}  {:14} From", "Measure", "Result", "Target");
        Self { speedups: Vec::new(), missed: 0 }
    }

    /// `from` gives the figures behind the result.
    pub fn row(&mut self, measure: &str, result: f64, target: Target, from: &str) {
        let (holds, target) = match target {
            Target::AtLeast(least) => (result >= least, format!(">= {least}")),
            Target::AtMost(most) => (result <= most, format!("<= {most}")),
        };
        self.missed += usize::from(!holds);
        println!("{measure:44} {result:7.2}  {target:7} {:6} {from}", if holds { "ok" } else { "MISSED" });
    }

    pub fn finish(self) -> ExitCode {
        println!("Targets missed: {}", self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}
