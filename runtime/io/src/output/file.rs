//! Writes to files, whose paths may come from the messages.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Mutex;

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Message, Result, Site, error};
use pipesmith_host::lock;
use pipesmith_pipeline::{Ack, Cause, Output, chunk};

use super::Codec;

pub struct Settings {
    pub path: Interpolation,
    pub codec: String,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Output>> {
    Ok(Box::new(Files { path: settings.path, codec: settings.codec.parse()?, writer: Mutex::default() }))
}

struct Files {
    path: Interpolation,
    codec: Codec,
    writer: Mutex<Writer>,
}

#[derive(Default)]
struct Writer {
    /// The file that was appended to last.
    open: Option<(Vec<u8>, File)>,
}

impl Output for Files {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let mut writer = lock(&self.writer);
        for (path, group) in self.group_by_path(&messages, &ack) {
            if let Err(cause) = writer.write(&path, &group, &self.codec) {
                let error = error!("cannot write to {}: {cause}", String::from_utf8_lossy(&path));
                group.iter().for_each(|message| ack.refuse(message.origin, Cause::Permanent(error.clone())));
            }
        }
        drop(writer);
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        self.path.as_constant().is_none()
    }
}

impl Files {
    /// In order of first appearance. A message without a valid path is refused.
    fn group_by_path<'m>(&self, messages: &'m [Message], ack: &Ack) -> Vec<(Vec<u8>, Vec<&'m Message>)> {
        if let Some(path) = self.path.as_constant() {
            return vec![(path.to_vec(), messages.iter().collect())];
        }
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        for (batch, index) in chunk::positions(messages) {
            match self.path_of(batch, index) {
                Ok(path) => {
                    let place = *places.entry(path).or_insert_with_key(|path| {
                        groups.push((path.clone(), Vec::new()));
                        groups.len() - 1
                    });
                    groups[place].1.push(&batch[index]);
                }
                Err(cause) => ack.refuse(batch[index].origin, cause),
            }
        }
        groups
    }

    fn path_of(&self, batch: &[Message], index: usize) -> Result<Vec<u8>, Cause> {
        let path = self.path.bytes(batch, index).map_err(|error| Cause::Transient(error.context("path")))?;
        let prefix = self.path.literal_prefix();
        let folder = memchr::memrchr(b'/', prefix).map_or(0, |slash| slash + 1);
        if (folder == 0 && path.starts_with(b"/")) || climbs_out(&path[folder..]) {
            let folder = if folder == 0 { b"./" } else { &prefix[..folder] };
            let (path, folder) = (String::from_utf8_lossy(&path), String::from_utf8_lossy(folder));
            return Err(Cause::Permanent(error!(
                "the path {path} leaves {folder}, the folder that `path` names"
            )));
        }
        Ok(path)
    }
}

impl Writer {
    fn write(&mut self, path: &[u8], messages: &[&Message], codec: &Codec) -> io::Result<()> {
        if *codec == Codec::AllBytes {
            let mut file = create(path, File::options().write(true).truncate(true))?;
            return codec.write(messages.last().copied(), &mut file);
        }
        let open = match self.open.take().filter(|(open, _)| open == path) {
            Some(open) => open,
            None => (path.to_vec(), create(path, File::options().append(true))?),
        };
        codec.write(messages.iter().copied(), &mut Untorn(&self.open.insert(open).1))
    }
}

/// Takes back a write that fails part way, as on a full disk, so that the next one starts a line.
struct Untorn<'f>(&'f File);

impl Write for Untorn<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut rest = bytes;
        while !rest.is_empty() {
            match self.0.write(rest) {
                Ok(0) => return Ok(bytes.len() - rest.len()),
                Ok(count) => rest = &rest[count..],
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => {
                    // The first fault is the one to report.
                    let _ = self.take_back((bytes.len() - rest.len()) as u64);
                    return Err(cause);
                }
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Untorn<'_> {
    fn take_back(&mut self, written: u64) -> io::Result<()> {
        let end = self.0.stream_position()?;
        // If the file has grown since, another writer's bytes follow ours.
        if written > 0 && self.0.metadata()?.len() == end {
            self.0.set_len(end.saturating_sub(written))?;
        }
        Ok(())
    }
}

fn create(path: &[u8], options: &mut std::fs::OpenOptions) -> io::Result<File> {
    let path = Path::new(OsStr::from_bytes(path));
    options.create(true).open(path).or_else(|cause| match path.parent() {
        Some(folder) if cause.kind() == io::ErrorKind::NotFound => {
            std::fs::create_dir_all(folder).and_then(|()| options.open(path))
        }
        _ => Err(cause),
    })
}

/// Whether a relative path ever rises above where it starts.
fn climbs_out(path: &[u8]) -> bool {
    let step = |depth: usize, segment: &[u8]| match segment {
        b"" | b"." => Some(depth),
        b".." => depth.checked_sub(1),
        _ => Some(depth + 1),
    };
    path.split(|byte| *byte == b'/').try_fold(0, step).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_may_not_rise_above_its_folder() {
        for path in ["..", "../x", "a/../../x", "./../out/x", "/../x"] {
            assert!(climbs_out(path.as_bytes()), "{path}");
        }
        for path in ["x", "a/../x", "..x/y..", "/etc/x"] {
            assert!(!climbs_out(path.as_bytes()), "{path}");
        }
    }
}
