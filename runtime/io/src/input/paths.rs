//! Turns the patterns of `paths` into files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pipesmith_core::{Result, error};
use pipesmith_host::log_warn;

/// The files in the order listed, each pattern's sorted, and none twice.
pub fn expand(patterns: &[String]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pattern in patterns {
        if !pattern.contains(['*', '?', '[']) || Path::new(pattern).exists() {
            paths.push(PathBuf::from(pattern));
            continue;
        }
        let found =
            matches(pattern).map_err(|cause| cause.context(format_args!("cannot expand {pattern}")))?;
        if found.is_empty() {
            log_warn!("no file matches {pattern}");
        }
        paths.extend(found);
    }
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    Ok(paths)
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
