//! What a compilation depends on, and whether any of it has changed since.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Each path is stamped before it is read, so a save during a build is not missed.
#[derive(Debug, Default)]
pub struct Inputs(BTreeMap<PathBuf, Stamp>);

/// The time and size of each file at a path. It is empty while the path is missing.
type Stamp = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

impl Inputs {
    /// Depends on a file, or on the Rust files below a folder. Neither has to exist yet.
    pub fn add(&mut self, path: &Path) {
        self.0.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    /// Depends on a crate that rustc will read.
    pub(crate) fn add_crate(&mut self, folder: &Path) {
        for part in ["Cargo.toml", "build.rs", "src"] {
            self.add(&folder.join(part));
        }
    }

    /// A path that is no longer as it was.
    pub fn changed(&self) -> Option<&Path> {
        self.0.iter().find(|(path, before)| stamp(path) != **before).map(|(path, _)| path.as_path())
    }
}

fn stamp(path: &Path) -> Stamp {
    let Ok(metadata) = path.metadata() else { return Stamp::new() };
    if !metadata.is_dir() {
        return Stamp::from([(path.to_owned(), (metadata.modified().ok(), metadata.len()))]);
    }
    let children = path.read_dir().into_iter().flatten().flatten();
    let sources = children.filter(|child| {
        child.file_type().is_ok_and(|kind| kind.is_dir()) || child.path().extension() == Some("rs".as_ref())
    });
    sources.flat_map(|child| stamp(&child.path())).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_missing_file_changes_by_appearing() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut inputs) = (folder.path().join("maps.blobl"), Inputs::default());
        inputs.add(&path);
        assert_eq!(inputs.changed(), None);
        fs::write(&path, "").unwrap();
        assert_eq!(inputs.changed(), Some(path.as_path()));
    }

    #[test]
    fn a_crate_changes_with_its_rust_files_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (source, mut inputs) = (folder.path().join("src"), Inputs::default());
        fs::create_dir_all(source.join("units")).unwrap();
        inputs.add_crate(folder.path());
        fs::write(source.join(".lib.rs.swp"), "").unwrap();
        assert_eq!(inputs.changed(), None);
        fs::write(source.join("units/length.rs"), "").unwrap();
        assert_eq!(inputs.changed(), Some(source.as_path()));
    }
}
