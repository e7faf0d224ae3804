//! The fenced blocks of a Markdown page.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::repository;

pub struct Block {
    /// `FILE:LINE`
    pub place: String,
    /// What follows the opening fence: a language, then words such as `title="a.yaml"`.
    info: String,
    pub text: String,
}

impl Block {
    pub fn language(&self) -> &str {
        self.info.split(' ').next().unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.info.split(' ').any(|given| given == word)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.info.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix("=\"")?.strip_suffix('"'))
    }
}

/// The README, and every page under `docs/`.
pub fn all() -> Vec<PathBuf> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension() == Some("md".as_ref()));
    pages.chain([repository().join("README.md")]).collect()
}

pub fn blocks(page: &Path) -> Vec<Block> {
    let text = fs::read_to_string(page).unwrap();
    let mut lines = text.lines().zip(1..);
    let mut blocks = Vec::new();
    while let Some((line, number)) = lines.next() {
        let Some((indent, info)) = line.split_once("```").filter(|(before, _)| before.trim().is_empty())
        else {
            continue;
        };
        let inside = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
        let text = inside.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
        blocks.push(Block { place: format!("{}:{number}", page.display()), info: info.to_owned(), text });
    }
    blocks
}
