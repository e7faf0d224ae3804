//! `file`: keeps each entry in a file named by its key.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use pipesmith_core::limits::max_message_bytes;
use pipesmith_core::{Bytes, Result, Site, bail, error};
use pipesmith_host::read_within;
use pipesmith_pipeline::Cache;

pub struct Settings {
    pub directory: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Cache>> {
    Ok(Box::new(Folder(settings.directory.into())))
}

struct Folder(PathBuf);

impl Folder {
    /// Keys come from messages, so one may name a subfolder but never a place outside.
    fn path_of(&self, key: &[u8]) -> Result<PathBuf> {
        let key = str::from_utf8(key).map_err(|_| error!("the key of a file cache must be UTF-8"))?;
        let mut inside = PathBuf::new();
        for component in Path::new(key).components() {
            match component {
                Component::Normal(name) => inside.push(name),
                Component::RootDir | Component::CurDir => {}
                Component::ParentDir if inside.pop() => {}
                Component::ParentDir | Component::Prefix(_) => {
                    bail!("the key would leave the cache's directory")
                }
            }
        }
        Ok(self.0.join(inside))
    }

    /// Gives `None` if `action` fails in the `expected` way.
    fn with_path<T>(
        &self,
        key: &[u8],
        expected: Option<ErrorKind>,
        action: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<Option<T>> {
        let path = self.path_of(key)?;
        match action(&path) {
            Ok(result) => Ok(Some(result)),
            Err(cause) if Some(cause.kind()) == expected => Ok(None),
            Err(cause) => bail!("{}: {cause}", path.display()),
        }
    }
}

fn read_entry(path: &Path) -> io::Result<Bytes> {
    let limit = max_message_bytes();
    read_within(File::open(path)?, limit)?.map(Bytes::from).ok_or_else(|| {
        io::Error::other(format!("larger than the limit of {limit} bytes; raise --max-message-bytes"))
    })
}

impl Cache for Folder {
    fn get(&self, key: &[u8]) -> Result<Option<Bytes>> {
        self.with_path(key, Some(ErrorKind::NotFound), read_entry)
    }

    fn set(&self, key: &[u8], value: Bytes, _: Option<Duration>) -> Result<()> {
        self.with_path(key, None, |path| fs::write(path, value)).map(drop)
    }

    fn add(&self, key: &[u8], value: Bytes, _: Option<Duration>) -> Result<bool> {
        let create = |path: &Path| File::create_new(path)?.write_all(&value);
        Ok(self.with_path(key, Some(ErrorKind::AlreadyExists), create)?.is_some())
    }

    fn delete(&self, key: &[u8]) -> Result<()> {
        self.with_path(key, Some(ErrorKind::NotFound), |path| fs::remove_file(path)).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_files() {
        let directory = tempfile::tempdir().unwrap();
        let cache = Folder(directory.path().to_owned());
        assert!(cache.add(b"a", "1".into(), None).unwrap());
        assert!(!cache.add(b"a", "2".into(), None).unwrap());
        assert_eq!(fs::read(directory.path().join("a")).unwrap(), b"1");
        cache.set(b"a", "3".into(), None).unwrap();
        assert_eq!(cache.get(b"a").unwrap().unwrap(), "3");
        cache.delete(b"a").unwrap();
        cache.delete(b"a").unwrap();
        assert_eq!(cache.get(b"a").unwrap(), None);
    }

    #[test]
    fn a_key_stays_in_the_folder() {
        let cache = Folder("cache".into());
        assert_eq!(cache.path_of(b"/a/../b/./c").unwrap(), Path::new("cache/b/c"));
        assert!(cache.path_of(b"../a").is_err());
        assert!(cache.path_of(b"a/../../b").is_err());
    }
}
