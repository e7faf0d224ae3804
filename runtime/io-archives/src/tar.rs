//! A message for each entry of a tar archive.

use std::io::Read;

use pipesmith_core::{Message, Result, Site, Value};
use pipesmith_io::scanner::{Limit, Scanned, Scanner};

pub fn build((): (), _: Site) -> Result<Box<dyn Scanner>> {
    Ok(Box::new(Tar))
}

struct Tar;

impl Scanner for Tar {
    fn scan(&self, source: &mut (dyn Read + Send), _: &str, out: &mut Scanned) -> Result<()> {
        for entry in tar::Archive::new(source).entries()? {
            let mut entry = entry?;
            let content = Limit::general().read_to_end(&mut entry, "an entry of the archive")?;
            if (content.len() as u64) < entry.size() {
                pipesmith_core::bail!("the archive ends in the middle of an entry");
            }
            let mut message = Message::new(content);
            message.metadata.set(b"tar_name", Value::String(&entry.path_bytes()));
            out.push(message);
            out.flush();
        }
        Ok(())
    }
}
