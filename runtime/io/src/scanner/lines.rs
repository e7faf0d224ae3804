//! A message for each line.

use std::io::Read;

use memchr::memmem::Finder;
use pipesmith_core::{Bytes, Message, Result, Site};
use pipesmith_host::log_warn;
use pipesmith_host::text::{self, Encoding};
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use pipesmith_pipeline::turn::NextChunk;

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

    fn window<R: Read>(&self, source: R, name: &str) -> Window<text::Reader<R>> {
        Window::new(match self.encoding {
            Some(encoding) => text::Reader::with_encoding(source, encoding),
            None => text::Reader::named(source, name),
        })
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

    /// Gives nothing for a line that is left out.
    #[inline(always)]
    fn message(&self, line: Bytes) -> Result<Option<Message>> {
        self.limit.check(line.len(), "a line")?;
        Ok((!(self.omit_empty && line.is_empty())).then(|| Message::new(line)))
    }

    fn push(&self, line: Bytes, out: &mut Scanned) -> Result<()> {
        self.message(line).map(|message| message.into_iter().for_each(|message| out.push(message)))
    }
}

impl Scanner for Lines {
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()> {
        let mut window = self.window(source, name);
        if let Some(delimiter) = &self.delimiter {
            return self.scan_delimited(delimiter, &mut window, out);
        }
        let (mut cutter, mut chunk) = (Cutter::new(self, window), Vec::new());
        loop {
            let more = cutter.next_chunk(&mut chunk);
            chunk.drain(..).for_each(|message| out.push(message));
            out.flush();
            if !more? {
                return Ok(());
            }
        }
    }

    fn chunks<'a>(&'a self, source: &'a mut (dyn Read + Send), name: &str) -> Option<Box<NextChunk<'a>>> {
        if self.delimiter.is_some() {
            return None;
        }
        let mut cutter = Cutter::new(self, self.window(source, name));
        Some(Box::new(move |chunk| cutter.next_chunk(chunk)))
    }
}

/// Cuts a source at LF and CRLF.
struct Cutter<'a, R> {
    lines: &'a Lines,
    window: Window<R>,
    /// Whole lines that have left the window, and are in no chunk yet.
    uncut: Bytes,
    /// How many messages the last chunk had, once a line has ended.
    last_count: Option<usize>,
}

impl<'a, R: Read> Cutter<'a, R> {
    fn new(lines: &'a Lines, window: Window<R>) -> Self {
        Self { lines, window, uncut: Bytes::new(), last_count: None }
    }

    /// Fills an empty chunk, reading at most once. Returns false at the end of the source.
    fn next_chunk(&mut self, chunk: &mut Vec<Message>) -> Result<bool> {
        if self.uncut.is_empty() {
            self.lines.limit.check(without_return(self.window.bytes()), "a line")?;
            let searched = self.window.bytes().len();
            if !self.window.read_more()? {
                chunk.extend(self.last_line()?);
                return Ok(false);
            }
            let Some(last) = memchr::memrchr(b'\n', &self.window.bytes()[searched..]) else {
                return Ok(true);
            };
            self.uncut = self.window.take(searched + last + 1);
        }
        chunk.reserve(self.last_count.map_or(0, |count| (count + count / 8).min(MAX_MESSAGES)));
        let mut start = 0;
        for (batch, end) in (0..MAX_MESSAGES as u32).zip(memchr::memchr_iter(b'\n', &self.uncut)) {
            let line = self.uncut.slice(start..start + without_return(&self.uncut[start..end]));
            if let Some(mut message) = self.lines.message(line)? {
                message.batch = batch;
                chunk.push(message);
            }
            start = end + 1;
        }
        self.uncut = self.uncut.slice(start..);
        self.last_count = Some(chunk.len());
        Ok(true)
    }

    fn last_line(&mut self) -> Result<Option<Message>> {
        let last = self.window.take_all();
        let [before_end @ .., _] = &last[..] else { return Ok(None) };
        if self.last_count.is_none() && before_end.contains(&b'\r') && str::from_utf8(&last).is_ok() {
            log_warn!("the lines end in CR alone, and are read as one; set `custom_delimiter: \"\\r\"`");
        }
        self.lines.message(last.slice(..without_return(&last)))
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
    fn a_block_of_short_lines_makes_several_chunks_of_one_line_batches() {
        let (lines, text) = (Lines::new(Limit::general()), "a\r\n".repeat(2 * MAX_MESSAGES + 5) + "b");
        let mut source = text.as_bytes();
        let (mut next, mut lengths) = (lines.chunks(&mut source, "").unwrap(), Vec::new());
        let mut more = true;
        while more {
            let mut chunk = Vec::new();
            more = next(&mut chunk).unwrap();
            assert!(chunk.iter().all(|message| message.content() == if more { "a" } else { "b" }));
            lengths.push(pipesmith_pipeline::chunk::batches(&chunk).count());
        }
        assert_eq!(lengths, [MAX_MESSAGES, MAX_MESSAGES, 5, 1]);
    }

    #[test]
    fn a_line_may_span_many_blocks() {
        let long = "x".repeat(400_000);
        assert_eq!(scan(Settings::default(), &format!("a\n{long}\nb")).0, ["a", &long, "b"]);
    }
}
