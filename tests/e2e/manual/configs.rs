//! The configs that no command of their page runs must at least pass `check`.

use std::path::Path;

use serde_json::Value;

use super::FOLLOWED;
use super::page::{self, Block};
use crate::support::{Scratch, finish};

#[test]
fn every_config_passes_check() {
    let configs: Vec<_> = page::all().iter().flat_map(|page| never_run(page)).collect();
    assert!(!configs.is_empty());
    let mistakes: String = configs.iter().map(errors).collect();
    assert!(mistakes.is_empty(), "{mistakes}Mark a block that is not a config as `yaml fragment`.");
}

fn never_run(page: &Path) -> Vec<Block> {
    let is_followed = FOLLOWED.iter().any(|followed| page.ends_with(followed));
    let mut blocks = page::blocks(page);
    blocks.retain(|block| is_config(block) && !(is_followed && block.attribute("title").is_some()));
    blocks
}

fn is_config(block: &Block) -> bool {
    let has = |key: &str| block.text.lines().any(|line| line.starts_with(key));
    let is_dataflow = has("apiVersion:") && has("services:");
    let is_pipeline = has("input:") || has("pipeline:") || has("output:");
    let is_part = block.has("fragment") || block.attribute("from").is_some();
    block.language() == "yaml" && (is_dataflow || is_pipeline) && !is_part
}

/// A line for each.
fn errors(config: &Block) -> String {
    let scratch = Scratch::with(&[("shown.yaml", &config.text)]);
    let checked = finish(&mut scratch.pipesmith(&["check", "shown.yaml", "--format", "json"]), "");
    let found: Vec<Value> = serde_json::from_str(&checked.stdout).unwrap();
    let errors = found.iter().filter(|found| found["severity"] == "error");
    errors.map(|error| format!("{}: {}\n", config.place, error["message"])).collect()
}
