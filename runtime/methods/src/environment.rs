//! Functions that read the machine that the executable runs on.

use std::fs::File;
use std::io::Read;
use std::sync::OnceLock;

use pipesmith_core::{Arena, Error, Result, Value, bail, limits};

/// What one call of `env` or `file` first read. The compiler passes `no_cache` wherever the name may change.
#[derive(Default)]
pub struct Remembered(OnceLock<Option<Vec<u8>>>);

impl Remembered {
    fn or_read<'a>(
        &'a self,
        arena: &'a Arena,
        no_cache: bool,
        read: impl FnOnce() -> Result<Option<Vec<u8>>>,
    ) -> Result<Option<&'a [u8]>> {
        if no_cache {
            arena.check()?;
            return Ok(read()?.map(|bytes| arena.bytes(&bytes)));
        }
        if let Some(known) = self.0.get() {
            return Ok(known.as_deref());
        }
        let found = read()?;
        Ok(self.0.get_or_init(|| found).as_deref())
    }
}

pub fn env<'a>(arena: &'a Arena, state: &'a Remembered, name: &[u8], no_cache: bool) -> Result<Value<'a>> {
    let read = || Ok(pipesmith_host::env::var(&String::from_utf8_lossy(name)).map(String::into_bytes));
    Ok(state.or_read(arena, no_cache, read)?.map_or(Value::Null, Value::String))
}

pub fn file<'a>(arena: &'a Arena, state: &'a Remembered, path: &[u8], no_cache: bool) -> Result<Value<'a>> {
    let read = || {
        let path = String::from_utf8_lossy(path);
        read_file(&path).map(Some).map_err(|error| error.context(format_args!("cannot read {path}")))
    };
    Ok(state.or_read(arena, no_cache, read)?.map_or(Value::Null, Value::Bytes))
}

fn read_file(path: &str) -> Result<Vec<u8>> {
    let limit = limits::max_message_bytes();
    let mut bytes = Vec::new();
    File::open(path)?.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        bail!("it is larger than {limit} bytes; --max-message-bytes raises the limit");
    }
    Ok(bytes)
}

// The standard library has no way to ask, and /proc is absent from an empty container.
#[allow(unsafe_code)]
pub fn hostname(arena: &Arena) -> Result<Value<'_>> {
    let mut name = [0_u8; 256];
    // SAFETY: the call writes at most the given number of bytes, which is the buffer's length.
    if unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) } != 0 {
        return Err(Error::from(std::io::Error::last_os_error()).context("cannot read the host's name"));
    }
    Ok(arena.string(&name[..memchr::memchr(0, &name).unwrap_or(name.len())]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_once_unless_told_otherwise() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rate");
        let (arena, state) = (Arena::new(), Remembered::default());
        let read = |no_cache| file(&arena, &state, path.as_os_str().as_encoded_bytes(), no_cache)?.as_text();
        assert!(read(false).unwrap_err().to_string().starts_with("cannot read "));
        std::fs::write(&path, "1").unwrap();
        assert_eq!(read(false).unwrap(), b"1");
        std::fs::write(&path, "2").unwrap();
        assert_eq!([read(false).unwrap(), read(true).unwrap()], [b"1", b"2"]);
    }

    #[test]
    fn the_host_name_ends_before_its_padding() {
        let arena = Arena::new();
        assert!(!hostname(&arena).unwrap().as_text().unwrap().contains(&0));
    }
}
