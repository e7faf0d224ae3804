//! Messages of a fixed size.

use std::io::Read;

use pipesmith_core::{Message, Result, Site, bail};

use super::{Limit, Scanned, Scanner, Window};

pub struct Settings {
    pub size: usize,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    if settings.size == 0 {
        bail!("`size` must be more than 0");
    }
    Limit::general().check(settings.size, "`size`")?;
    Ok(Box::new(settings))
}

impl Scanner for Settings {
    fn scan(&self, source: &mut (dyn Read + Send), _: &str, out: &mut Scanned) -> Result<()> {
        let mut window = Window::new(source);
        while window.fill(out)? {
            while window.bytes().len() >= self.size {
                out.push(Message::new(window.take(self.size)));
            }
        }
        if !window.bytes().is_empty() {
            out.push(Message::new(window.take_all()));
        }
        Ok(())
    }
}
