//! Removes a byte order mark before another scanner reads.

use std::io::Read;

use pipesmith_core::{Result, Site};
use pipesmith_host::text::{self, Encoding};

use super::{Scanned, Scanner};

pub struct Settings {
    pub into: Box<dyn Scanner>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(settings))
}

impl Scanner for Settings {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        self.into.scan(&mut text::Reader::with_encoding(source, Encoding::Utf8), name, out)
    }
}
