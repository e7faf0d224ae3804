//! The `multipart` codec: another scanner's messages form a batch until an empty one.

use std::io::Read;

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::chunk;

use super::{Limit, Scanned, Scanner, scan};

pub fn build(parts: Box<dyn Scanner>, _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(Multipart(parts)))
}

struct Multipart(Box<dyn Scanner>);

impl Scanner for Multipart {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut bytes = 0;
        scan(&*self.0, source, name, &mut |parts| {
            for part in parts {
                let is_empty = part.content().is_empty();
                if !is_empty {
                    bytes += chunk::weight(std::slice::from_ref(&part));
                    out.push_part(part);
                }
                if is_empty || bytes >= Limit::general().bytes() {
                    bytes = 0;
                    out.end_batch();
                }
            }
            out.flush();
        })
    }
}
