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
    /// The lengths of the messages that `text` starts with. Unless that is `all`, a match that reaches
    /// its end may yet change, so doesn't count.
    fn lengths(&self, text: &[u8], all: bool) -> Vec<usize> {
        let searcher = self.pattern.searcher(text);
        let (mut lengths, mut start) = (Vec::new(), 0);
        while start < text.len() {
            let mut found = searcher.find_at(start, start);
            if let Some(first) = found.take_if(|first| first.start == start) {
                found = searcher.find_at(start, first.end.max(start + 1));
            }
            let next = found.filter(|found| found.end < text.len() || all).map(|found| found.start);
            let Some(end) = next.or(all.then_some(text.len())) else { break };
            lengths.push(end - start);
            start = end;
        }
        lengths
    }
}

impl Scanner for ReMatch {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut window = Window::new(text::Reader::named(source, name));
        loop {
            let all = !window.fill_for_rereading(self.limit, out)?;
            for length in self.lengths(window.bytes(), all) {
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
