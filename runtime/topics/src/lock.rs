//! Locks between the processes that share a data directory. The system releases them on any exit.

use std::fmt::Write;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use pipesmith_core::{Result, bail, error};

/// Every run shares this lock, so whoever holds it alone knows that nothing runs.
const ANY_RUN: &str = "any";

/// Held for as long as something keeps positions or state of the store in its memory.
#[derive(Debug)]
pub struct RunLock {
    _files: Vec<File>,
}

impl RunLock {
    /// Becomes the only run of `name` in `directory`. `kind` says what it is, such as "dataflow".
    pub fn acquire(directory: &Path, kind: &str, name: &str) -> Result<Self> {
        let Some(own) = exclusive(directory, &format!("{kind}-{}", file_name(name)))? else {
            bail!(
                "the {kind} {name} is already running on {}: stop it, or use another --data-dir",
                directory.display()
            );
        };
        let any = open(directory, ANY_RUN)?;
        any.lock_shared().map_err(|cause| failure(directory, &cause))?;
        Ok(Self { _files: vec![own, any] })
    }

    /// Keeps every run away from `directory`.
    pub(crate) fn exclude_all(directory: &Path) -> Result<Self> {
        match exclusive(directory, ANY_RUN)? {
            Some(any) => Ok(Self { _files: vec![any] }),
            None => bail!("a dataflow or pipeline is running on {}: stop it first", directory.display()),
        }
    }
}

fn exclusive(directory: &Path, name: &str) -> Result<Option<File>> {
    let file = open(directory, name)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(failure(directory, &cause)),
    }
}

fn open(directory: &Path, name: &str) -> Result<File> {
    let locks = directory.join("locks");
    fs::create_dir_all(&locks)
        .and_then(|()| File::options().create(true).append(true).open(locks.join(name)))
        .map_err(|cause| failure(directory, &cause))
}

fn failure(directory: &Path, cause: &io::Error) -> pipesmith_core::Error {
    error!("cannot take a lock in {}: {cause}", directory.display())
}

/// Escapes whatever could leave the folder, keeping different names different.
fn file_name(name: &str) -> String {
    name.bytes().fold(String::new(), |mut escaped, byte| {
        if byte.is_ascii_alphanumeric() || byte == b'-' {
            escaped.push(byte.into());
        } else {
            let _ = write!(escaped, "%{byte:02X}");
        }
        escaped
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_run_per_name_and_none_beside_maintenance() {
        let directory = tempfile::tempdir().unwrap();
        let acquire = |name| RunLock::acquire(directory.path(), "dataflow", name);
        let runs = (acquire("shop/orders").unwrap(), acquire("shop/../stock").unwrap());

        assert!(acquire("shop/orders").unwrap_err().to_string().contains("shop/orders is already running"));
        assert!(RunLock::exclude_all(directory.path()).is_err());
        drop(runs);
        RunLock::exclude_all(directory.path()).unwrap();
    }
}
