//! Follows a page as its reader would: saves its files, types its commands and compares what they print.

use std::path::Path;
use std::process::Command;

use super::page::{self, Block};
use crate::support::{Scratch, finish};

pub fn follow(page: &Path, scratch: &Scratch) {
    let mut typed = 0;
    for block in page::blocks(page) {
        if let Some(name) = block.attribute("title") {
            let before = if block.has("continued") { scratch.read(name) } else { String::new() };
            scratch.write(name, before + &block.text);
        } else if block.language() == "console" {
            typed += run(&block, |line| scratch.shell(line));
        }
    }
    assert!(typed > 0, "{} has no commands", page.display());
}

/// Runs each `$` line of a block, and gives their number.
///
/// A page shows a command's stdout and leaves out its log. For one that fails, it shows stderr too.
pub fn run(block: &Block, shell: impl Fn(&str) -> Command) -> usize {
    let text = format!("\n{}", block.text);
    let steps: Vec<_> = text.split("\n$ ").skip(1).collect();
    for step in &steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        let should_fail = shown.lines().any(|line| line.starts_with("error") || line.starts_with("FAILED"));
        let ran = finish(&mut shell(line), "");
        let context = format!("{}: $ {line}\n{}{}", block.place, ran.stdout, ran.stderr);
        assert_eq!(ran.code, Some(i32::from(should_fail)), "{context}");
        let printed = if shown.starts_with("error") { ran.stdout + &ran.stderr } else { ran.stdout };
        assert_eq!(trimmed(&printed), trimmed(shown), "{context}");
    }
    steps.len()
}

fn trimmed(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}
