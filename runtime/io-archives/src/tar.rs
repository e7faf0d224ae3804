//! A message for each entry of a tar archive.

use std::cell::Cell;
use std::io::{self, Read};

use pipesmith_core::{Message, Result, Site, Value};
use pipesmith_io::scanner::{Limit, Scanned, Scanner};

pub fn build((): (), _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(Tar))
}

/// The `tar` crate reads an entry's long name and attributes whole, whatever size they claim.
const MAX_HEADER_BYTES: usize = 1 << 20;

struct Tar;

impl Scanner for Tar {
    fn scan(&self, source: &mut (dyn Read + Send), _: &str, out: &mut Scanned) -> Result<()> {
        let room = Cell::new(MAX_HEADER_BYTES);
        for entry in tar::Archive::new(Rationed { source, room: &room }).entries()? {
            let mut entry = entry?;
            room.set(usize::MAX);
            let content = Limit::general().read_to_end(&mut entry, "an entry of the archive")?;
            if (content.len() as u64) < entry.size() {
                pipesmith_core::bail!("the archive ends in the middle of an entry");
            }
            let mut message = Message::new(content);
            message.metadata.set(b"tar_name", Value::String(&entry.path_bytes()));
            out.push(message);
            out.flush();
            room.set(MAX_HEADER_BYTES);
        }
        Ok(())
    }
}

struct Rationed<'a> {
    source: &'a mut (dyn Read + Send),
    room: &'a Cell<usize>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let exceeded = || io::Error::other("an entry's header is longer than the limit of 1 MiB");
        self.room.set(self.room.get().checked_sub(count).ok_or_else(exceeded)?);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_name_or_entry_is_refused() {
        pipesmith_core::limits::set_max_message_bytes(2 << 20);
        for (kind, limit) in
            [(tar::EntryType::GNULongName, "1 MiB"), (tar::EntryType::Regular, "--max-message-bytes")]
        {
            let mut header = tar::Header::new_gnu();
            header.set_entry_type(kind);
            header.set_size(64 << 20);
            header.set_cksum();
            let mut source = header.as_bytes().chain(io::repeat(b'x'));
            let error = pipesmith_io::scanner::scan(&Tar, &mut source, "", &mut drop).unwrap_err();
            assert!(error.as_str().contains(limit), "{error}");
        }
    }
}
