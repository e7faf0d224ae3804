//! Zip archives, in memory.

use std::io::Write;

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use pipesmith_core::{Error, Result, bail, error};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

use crate::{FILE_MODE, File, Visit};

pub fn write(files: &[File], modified: u64) -> Result<Vec<u8>> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content) in files {
        let file = archive.new_file(name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let file =
            file.last_modified(UtcDateTime::from_unix(modified.cast_signed())).unix_permissions(FILE_MODE);
        let (mut entry, config) = file.start().map_err(failure)?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(content)?;
        let (encoder, descriptor) = writer.finish().map_err(failure)?;
        encoder.finish()?;
        entry.finish(descriptor).map_err(failure)?;
    }
    archive.finish().map_err(failure)
}

pub fn read(archive: &[u8], visit: &mut Visit) -> Result<()> {
    let archive = ZipArchive::from_slice(archive).map_err(failure)?;
    let mut headers = archive.entries();
    while let Some(header) = headers.next_entry().map_err(failure)? {
        let (entry, path) = (archive.get_entry(header.wayfinder()).map_err(failure)?, header.file_path());
        match header.compression_method() {
            CompressionMethod::STORE => visit(path.as_ref(), &mut entry.verifying_reader(entry.data()))?,
            CompressionMethod::DEFLATE => {
                visit(path.as_ref(), &mut entry.verifying_reader(DeflateDecoder::new(entry.data())))?;
            }
            method => bail!("the zip archive uses {method:?}; only stored and deflated files can be read"),
        }
    }
    Ok(())
}

fn failure(cause: rawzip::Error) -> Error {
    error!("zip: {cause}")
}
