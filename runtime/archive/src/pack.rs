//! `archive`, with tar and zip.

use std::time::UNIX_EPOCH;

use pipesmith_core::{Message, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::Processor;
pub use pipesmith_processors::archive::Settings;
use pipesmith_processors::archive::{self, Format, packing};

use crate::{File, tar, zip};

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let write = match settings.format {
        Format::Tar => tar::write,
        Format::Zip => zip::write,
        _ => return archive::build(settings, site),
    };
    Ok(packing(settings.path.concurrency(), move |batch: &[Message], archive: &mut Message| {
        let name = |index| {
            settings.path.string(batch, index).unwrap_or_else(|error| {
                log_error!("{}: a file has no name, as its path failed: {error}", site.path);
                String::new()
            })
        };
        let files: Vec<File> =
            (0..batch.len()).map(|index| (name(index), &batch[index].content()[..])).collect();
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        write(&files, now).map(|content| archive.set_content(content))
    }))
}
