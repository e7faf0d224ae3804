//! `unarchive`, with tar, zip and CSV.

use std::io::Read;

use pipesmith_core::{Arena, Result, Site, Value};
use pipesmith_formats::parse_csv;
use pipesmith_pipeline::Processor;
pub use pipesmith_processors::unarchive::Settings;
use pipesmith_processors::unarchive::{self, unpacking};

use crate::{Visit, tar, zip};

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    match settings.format.as_str() {
        "tar" => Ok(files(tar::read)),
        "zip" => Ok(files(zip::read)),
        "csv" => Ok(csv(",".to_owned())),
        format => match format.strip_prefix("csv:") {
            Some(delimiter) => Ok(csv(delimiter.to_owned())),
            None => unarchive::build(settings, site),
        },
    }
}

fn csv(delimiter: String) -> Box<dyn Processor> {
    unpacking(move |table, parts| {
        let table = table.content();
        let table = table.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(table);
        if table.iter().all(|byte| b"\r\n".contains(byte)) {
            return Ok(());
        }
        let (has_header, lazy_quotes) = (true, false);
        Arena::with(|arena| {
            let rows = parse_csv(arena, Value::Bytes(table), has_header, delimiter.as_bytes(), lazy_quotes)?;
            rows.as_array()?.iter().try_for_each(|&row| parts.push_document(row).map(drop))
        })
    })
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
