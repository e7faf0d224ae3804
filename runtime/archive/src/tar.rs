//! Tar archives, in memory.

use pipesmith_core::{Result, bail};
use tar::{Archive, Builder, Header};

use crate::{FILE_MODE, File, Visit};

/// A name is only a label here, so it is written as it is, even if empty or absolute.
pub fn write(files: &[File], modified: u64) -> Result<Vec<u8>> {
    let mut archive = Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = Header::new_ustar();
        match header.as_old_mut().name.get_mut(..name.len()) {
            Some(field) => field.copy_from_slice(name.as_bytes()),
            None => archive.append_pax_extensions([("path", name.as_bytes())])?,
        }
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(content.len() as u64);
        header.set_mode(FILE_MODE);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(modified);
        header.set_cksum();
        archive.append(&header, *content)?;
    }
    Ok(archive.into_inner()?)
}

pub fn read(archive: &[u8], visit: &mut Visit) -> Result<()> {
    for entry in Archive::new(archive).entries()? {
        let mut entry = entry?;
        let name = entry.path_bytes().into_owned();
        let is_sparse = entry.header().entry_type().is_gnu_sparse();
        if !is_sparse && entry.raw_file_position().saturating_add(entry.size()) > archive.len() as u64 {
            bail!("the tar archive is cut short");
        }
        visit(&name, &mut entry)?;
    }
    Ok(())
}
