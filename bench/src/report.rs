//! The results, as Markdown tables that are printed a row at a time.

use std::fmt::{self, Display};
use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Default)]
pub struct Report {
    /// How many times as fast as Benthos each workload was.
    pub speedups: Vec<(&'static str, f64)>,
    /// Each part's name, with its table.
    tables: Vec<(&'static str, String)>,
    missed: usize,
}

impl Report {
    pub fn begin(&mut self, part: &'static str, columns: &[&str]) {
        println!("\n### {part}\n");
        self.tables.push((part, String::new()));
        self.row(columns);
        self.line(format!("|---|{}\n", "--:|".repeat(columns.len() - 1)));
    }

    pub fn row(&mut self, cells: &[&str]) {
        self.line(format!("| {} |\n", cells.join(" | ")));
    }

    /// A row that ends with a result and its target. `cells` give the figures behind the result.
    pub fn judge(&mut self, cells: &[&str], result: f64, target: Target) {
        let holds = match target {
            Target::AtLeast(least) => result >= least,
            Target::AtMost(most) => result <= most,
        };
        self.missed += usize::from(!holds);
        let target = format!("{target}{}", if holds { "" } else { ", **missed**" });
        self.row(&[cells, &[&figure(result), &target]].concat());
    }

    fn line(&mut self, line: String) {
        print!("{line}");
        self.tables.last_mut().expect("a table was begun").1 += &line;
    }

    /// Replaces the table that follows `<!-- PART -->` in a page, for each part that was run.
    pub fn write_into(&self, path: &str) -> Result<()> {
        let mut page = fs::read_to_string(path)?;
        for (part, table) in &self.tables {
            let mark = format!("<!-- {part} -->\n");
            let (before, after) = page.split_once(&mark).with_context(|| format!("{path} lacks {mark}"))?;
            let rest = after.split_inclusive('\n').skip_while(|line| line.starts_with('|'));
            page = [before, &mark, table].into_iter().chain(rest).collect();
        }
        Ok(fs::write(path, page)?)
    }

    pub fn finish(self) -> ExitCode {
        println!("\nTargets missed: {}", self.missed);
        ExitCode::from(u8::from(self.missed > 0))
    }
}

/// With about as many digits as a measurement deserves.
pub fn figure(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

impl Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AtLeast(least) => write!(f, "≥ {least}"),
            Self::AtMost(most) => write!(f, "≤ {most}"),
        }
    }
}
