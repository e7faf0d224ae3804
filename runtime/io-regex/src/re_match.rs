//! Starts a message at each match of a pattern.

use std::io::Read;

use pipesmith_core::{Message, Result, Site};
use pipesmith_host::text;
use pipesmith_io::scanner::{Limit, Scanned, Scanner, Window};
use pipesmith_regex::Pattern;

pub struct Settings {
    pub pattern: String,
    pub max_buffer_size: Option<usize>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    let limit = Limit::of("max_buffer_size", settings.max_buffer_size);
    Ok(Box::new(ReMatch { pattern: Pattern::prepare(settings.pattern.as_bytes())?, limit }))
}

struct ReMatch {
    pattern: Pattern,
    limit: Limit,
}

impl ReMatch {
    /// The length of the message that `text` starts with. Unless that is `all`, a match that reaches
    /// its end may yet change, so doesn't count.
    fn first_length(&self, text: &[u8], all: bool) -> Option<usize> {
        let mut found = self.pattern.find_at(text, 0);
        if let Some(first) = found.take_if(|first| first.start == 0) {
            found = self.pattern.find_at(text, first.end.max(1));
        }
        found
            .filter(|found| found.end < text.len() || all)
            .map(|found| found.start)
            .or(all.then_some(text.len()))
    }
}

impl Scanner for ReMatch {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut window = Window::new(text::Reader::named(source, name));
        loop {
            let all = !window.fill_for_rereading(self.limit, out)?;
            while !window.bytes().is_empty()
                && let Some(length) = self.first_length(window.bytes(), all)
            {
                self.limit.check(length, "the text between two matches")?;
                out.push(Message::new(window.take(length)));
            }
            self.limit.check(window.bytes().len(), "the text between two matches")?;
            if all {
                return Ok(());
            }
        }
    }
}
