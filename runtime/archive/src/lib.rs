//! The processors that need compression or file formats: `compress`, `decompress`, and `archive` and
//! `unarchive` with all their formats.

pub mod compress;
pub mod decompress;
pub mod pack;
mod tar;
#[cfg(test)]
mod tests;
pub mod unpack;
mod zip;

/// A name in an archive, and its content.
type File<'a> = (String, &'a [u8]);

/// Is given the name and content of each file of an archive.
type Visit<'v> = dyn FnMut(&[u8], &mut dyn std::io::Read) -> pipesmith_core::Result<()> + 'v;

const FILE_MODE: u32 = 0o666;
