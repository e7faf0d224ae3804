//! The `binary` archive: a big-endian `u32` count, then a `u32` length and the bytes of each part.

use pipesmith_core::{Bytes, Message, Result, error};

pub(crate) fn write(messages: &[Message], out: &mut Vec<u8>) -> Result<()> {
    write_size(messages.len(), out)?;
    for message in messages {
        write_size(message.content().len(), out)?;
        out.extend_from_slice(message.content());
    }
    Ok(())
}

pub(crate) fn write_size(size: usize, out: &mut Vec<u8>) -> Result<()> {
    let size = u32::try_from(size).map_err(|_| error!("{size} doesn't fit a 32-bit length"))?;
    out.extend(size.to_be_bytes());
    Ok(())
}

pub(crate) fn read(mut archive: Bytes, mut each: impl FnMut(Bytes) -> Result<()>) -> Result<()> {
    for _ in 0..read_size(&mut archive)? {
        let size = read_size(&mut archive)?;
        each(take(&mut archive, size)?)?;
    }
    Ok(())
}

fn read_size(archive: &mut Bytes) -> Result<usize> {
    Ok(take(archive, 4)?.iter().fold(0, |size, &byte| size << 8 | usize::from(byte)))
}

fn take(archive: &mut Bytes, size: usize) -> Result<Bytes> {
    (size <= archive.len())
        .then(|| archive.split_to(size))
        .ok_or_else(|| error!("the binary archive is cut short"))
}
