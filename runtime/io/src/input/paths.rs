//! Turns the patterns of `paths` into files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pipesmith_core::{Result, error};
use pipesmith_host::log_warn;

pub struct Patterns {
    patterns: Vec<String>,
    /// Those that have matched nothing since they were warned of, which a poll must not repeat.
    unmatched: HashSet<String>,
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Self {
        Self { patterns: patterns.to_vec(), unmatched: HashSet::new() }
    }

    /// The files in the order listed, each pattern's sorted, and none twice.
    pub fn expand(&mut self) -> Result<Vec<PathBuf>> {
        self.expand_or_warn(|pattern| log_warn!("no file matches {pattern}"))
    }

    fn expand_or_warn(&mut self, mut warn: impl FnMut(&str)) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for pattern in &self.patterns {
            let found = if !pattern.contains(['*', '?', '[']) || Path::new(pattern).exists() {
                vec![PathBuf::from(pattern)]
            } else {
                matches(pattern).map_err(|cause| cause.context(format_args!("cannot expand {pattern}")))?
            };
            if !found.is_empty() {
                self.unmatched.remove(pattern);
            } else if self.unmatched.insert(pattern.clone()) {
                warn(pattern);
            }
            paths.extend(found);
        }
        let mut seen = HashSet::new();
        paths.retain(|path| seen.insert(path.clone()));
        Ok(paths)
    }
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    // To the `glob` crate, `**` stands alone, names only folders, and a class is negated by `!`.
    let segments = pattern.split('/').map(|segment| match segment.strip_prefix("**") {
        Some(rest) if !rest.is_empty() => format!("**/*{rest}"),
        _ => segment.to_owned(),
    });
    let mut pattern = segments.collect::<Vec<_>>().join("/").replace("[^", "[!");
    if pattern.ends_with("**") {
        pattern.push_str("/*");
    }
    let found = glob::glob(&pattern).map_err(|cause| error!("{}", cause.msg))?;
    let mut paths = found.collect::<Result<Vec<_>, _>>().map_err(|cause| error!("{cause}"))?;
    paths.retain(|path| !path.is_dir());
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_warned_of_once_until_it_has_matched_again() {
        let folder = tempfile::tempdir().unwrap();
        let mut patterns =
            Patterns::new(&["a*", "b*"].map(|name| format!("{}/{name}", folder.path().display())));
        let mut warnings = || {
            let mut count = 0;
            patterns.expand_or_warn(|_| count += 1).unwrap();
            count
        };
        assert_eq!([warnings(), warnings()], [2, 0]);
        std::fs::write(folder.path().join("a"), "").unwrap();
        assert_eq!(warnings(), 0);
        std::fs::remove_file(folder.path().join("a")).unwrap();
        assert_eq!([warnings(), warnings()], [1, 0]);
    }
}
