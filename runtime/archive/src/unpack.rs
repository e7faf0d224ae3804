//! `unarchive`, with tar, zip and CSV.

use std::io::Read;

use pipesmith_core::{Result, Site, Value};
use pipesmith_pipeline::Processor;
pub use pipesmith_processors::unarchive::Settings;
use pipesmith_processors::unarchive::{self, unpacking};

use crate::{Visit, tar, zip};

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    match settings.format.as_str() {
        "tar" => Ok(files(tar::read)),
        "zip" => Ok(files(zip::read)),
        _ => unarchive::build(settings, site),
    }
}

fn files(read: fn(&[u8], &mut Visit) -> Result<()>) -> Box<dyn Processor> {
    unpacking(move |archive, parts| {
        read(archive.content(), &mut |name, file| {
            // One byte past the room is enough for the part to be refused.
            let mut content = Vec::new();
            file.take((parts.room() as u64).saturating_add(1)).read_to_end(&mut content)?;
            parts.push(content)?.metadata.set(b"archive_filename", Value::String(name));
            Ok(())
        })
    })
}
