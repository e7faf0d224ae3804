//! A message for each line.

use std::io::Read;

use memchr::memmem::Finder;
use pipesmith_core::{Bytes, Message, Result, Site};
use pipesmith_host::log_warn;
use pipesmith_host::text::{self, Encoding};

use super::{Limit, Scanned, Scanner, Window};

#[derive(Default)]
pub struct Settings {
    pub custom_delimiter: Option<String>,
    pub max_buffer_size: Option<usize>,
    pub omit_empty: bool,
    pub encoding: Option<Encoding>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Scanner>> {
    let limit = Limit::of("max_buffer_size", settings.max_buffer_size);
    let delimiter = settings.custom_delimiter.filter(|delimiter| !delimiter.is_empty());
    Ok(Box::new(Lines { delimiter, limit, omit_empty: settings.omit_empty, encoding: settings.encoding }))
}

pub(crate) struct Lines {
    /// Without one, lines end in LF or CRLF.
    delimiter: Option<String>,
    limit: Limit,
    omit_empty: bool,
    encoding: Option<Encoding>,
}

impl Lines {
    pub(crate) fn new(limit: Limit) -> Self {
        Self { delimiter: None, limit, omit_empty: false, encoding: None }
    }

    fn scan_lines(&self, window: &mut Window<impl Read>, out: &mut Scanned) -> Result<()> {
        let (mut searched, mut any_line_feed) = (0, false);
        while window.fill(out)? {
            if let Some(last) = memchr::memrchr(b'\n', &window.bytes()[searched..]) {
                any_line_feed = true;
                let (lines, mut start) = (window.take(searched + last + 1), 0);
                for end in memchr::memchr_iter(b'\n', &lines) {
                    self.push(lines.slice(start..start + without_return(&lines[start..end])), out)?;
                    start = end + 1;
                }
            }
            searched = window.bytes().len();
            self.limit.check(without_return(window.bytes()), "a line")?;
        }
        let last = window.take_all();
        if !any_line_feed
            && !last.is_empty()
            && last[..last.len() - 1].contains(&b'\r')
            && str::from_utf8(&last).is_ok()
        {
            log_warn!("the lines end in CR alone, and are read as one; set `custom_delimiter: \"\\r\"`");
        }
        if last.is_empty() { Ok(()) } else { self.push(last.slice(..without_return(&last)), out) }
    }

    fn scan_delimited(
        &self,
        delimiter: &str,
        window: &mut Window<impl Read>,
        out: &mut Scanned,
    ) -> Result<()> {
        let (finder, mut searched) = (Finder::new(delimiter), 0);
        while window.fill(out)? {
            while let Some(found) = finder.find(&window.bytes()[searched..]) {
                let mut line = window.take(searched + found + delimiter.len());
                line.truncate(searched + found);
                self.push(line, out)?;
                searched = 0;
            }
            searched = window.bytes().len().saturating_sub(delimiter.len() - 1);
            self.limit.check(searched, "a line")?;
        }
        if window.bytes().is_empty() { Ok(()) } else { self.push(window.take_all(), out) }
    }

    #[inline(always)]
    fn push(&self, line: Bytes, out: &mut Scanned) -> Result<()> {
        self.limit.check(line.len(), "a line")?;
        if !(self.omit_empty && line.is_empty()) {
            out.push(Message::new(line));
        }
        Ok(())
    }
}

impl Scanner for Lines {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut window = Window::new(match self.encoding {
            Some(encoding) => text::Reader::with_encoding(source, encoding),
            None => text::Reader::named(source, name),
        });
        match &self.delimiter {
            Some(delimiter) => self.scan_delimited(delimiter, &mut window, out),
            None => self.scan_lines(&mut window, out),
        }
    }
}

/// The length of a line without the CR of a CRLF.
#[inline]
fn without_return(line: &[u8]) -> usize {
    line.len() - usize::from(line.last() == Some(&b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scanner::scan_both_ways;

    fn scan(settings: Settings, input: &str) -> (Vec<String>, Result<(), String>) {
        scan_both_ways(&*build(settings, Site::default()).unwrap(), input.as_bytes())
    }

    #[test]
    fn drops_the_mark_and_line_ends_and_keeps_empty_lines() {
        assert_eq!(scan(Settings::default(), "\u{FEFF}a\r\n\nb\rc\nlast").0, ["a", "", "b\rc", "last"]);
    }

    #[test]
    fn cuts_at_a_custom_delimiter() {
        let settings =
            Settings { custom_delimiter: Some("--".into()), omit_empty: true, ..Settings::default() };
        assert_eq!(scan(settings, "a-b----c\r\n---").0, ["a-b", "c\r\n", "-"]);
    }

    #[test]
    fn a_long_line_ends_the_scan_after_those_before_it() {
        let (lines, outcome) =
            scan(Settings { max_buffer_size: Some(3), ..Settings::default() }, "abc\r\nabcd\ne\n");
        assert_eq!(lines, ["abc"]);
        assert_eq!(outcome.unwrap_err(), "a line is longer than the limit of 3 bytes; raise max_buffer_size");
    }

    #[test]
    fn a_line_may_span_many_blocks() {
        let long = "x".repeat(400_000);
        assert_eq!(scan(Settings::default(), &format!("a\n{long}\nb")).0, ["a", &long, "b"]);
    }
}
