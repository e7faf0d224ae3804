//! The whole source as one message.

use std::io::Read;

use pipesmith_core::{Message, Result, Site};

use super::{Limit, Scanned, Scanner};

pub fn build((): (), _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(ToTheEnd))
}

struct ToTheEnd;

impl Scanner for ToTheEnd {
    fn scan(&self, source: &mut (dyn Read + Send), _: &str, out: &mut Scanned) -> Result<()> {
        out.push(Message::new(Limit::general().read_to_end(source, "the content")?));
        Ok(())
    }
}
