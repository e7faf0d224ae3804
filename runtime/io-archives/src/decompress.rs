//! Decompresses a stream for another scanner.

use std::io::Read;

use pipesmith_compress::Algorithm;
use pipesmith_core::{Result, Site};
use pipesmith_io::scanner::{Scanned, Scanner};

pub struct Settings {
    pub algorithm: Algorithm,
    pub into: Box<dyn Scanner>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(settings))
}

impl Scanner for Settings {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let scanned = self.into.scan(&mut pipesmith_compress::reader(self.algorithm, source), name, out);
        scanned.map_err(|cause| cause.context(self.algorithm))
    }
}
