//! Scanners, which cut a stream of bytes into messages.

pub mod chunker;
pub mod csv;
mod json;
pub mod json_array;
pub mod json_documents;
mod limit;
pub mod lines;
pub mod multipart;
pub mod skip_bom;
pub mod to_the_end;
mod window;

use std::io::Read;

pub use limit::Limit;
use pipesmith_core::{Message, Result};
use pipesmith_pipeline::chunk::MAX_MESSAGES;
use pipesmith_pipeline::turn::NextChunk;
pub use window::Window;

pub trait Scanner: Send + Sync {
    /// Reads `source` to its end. `name` is the file's path, or empty.
    fn scan(&self, source: &mut (dyn Read + Send), name: &str, out: &mut Scanned) -> Result<()>;

    /// The same scan a chunk at a time, if it can pause between them. Threads then take turns at it.
    fn chunks<'a>(&'a self, _source: &'a mut (dyn Read + Send), _name: &str) -> Option<Box<NextChunk<'a>>> {
        None
    }
}

/// Gathers what a scanner finds into chunks.
pub struct Scanned<'a> {
    messages: Vec<Message>,
    /// How many of the messages belong to finished batches.
    finished: usize,
    batch: u32,
    deliver: &'a mut dyn FnMut(Vec<Message>),
}

impl Scanned<'_> {
    /// Adds a message that ends its batch: usually a batch of one.
    #[inline]
    pub fn push(&mut self, message: Message) {
        self.push_part(message);
        self.end_batch();
    }

    /// Adds a message to a batch that goes on.
    #[inline]
    pub fn push_part(&mut self, mut message: Message) {
        message.batch = self.batch;
        self.messages.push(message);
    }

    #[inline]
    pub fn end_batch(&mut self) {
        self.batch = self.batch.wrapping_add(1);
        self.finished = self.messages.len();
        if self.finished >= MAX_MESSAGES {
            self.flush();
        }
    }

    /// Passes on the finished batches. Scanners call it before each read, which may block.
    pub fn flush(&mut self) {
        let finished = std::mem::take(&mut self.finished);
        if finished > 0 {
            let mut rest = Vec::with_capacity((finished + finished / 8).min(MAX_MESSAGES));
            rest.extend(self.messages.drain(finished..));
            (self.deliver)(std::mem::replace(&mut self.messages, rest));
        }
    }
}

/// Runs a scanner. What it found before an error is delivered too.
pub fn scan(
    scanner: &dyn Scanner,
    source: &mut (dyn Read + Send),
    name: &str,
    deliver: &mut dyn FnMut(Vec<Message>),
) -> Result<()> {
    let mut out = Scanned { messages: Vec::new(), finished: 0, batch: 0, deliver };
    let outcome = scanner.scan(source, name, &mut out);
    out.end_batch();
    out.flush();
    outcome
}

/// Scans `input` whole and a byte at a time, expects one result, and gives it.
#[cfg(test)]
pub(crate) fn scan_both_ways(scanner: &dyn Scanner, input: &[u8]) -> (Vec<String>, Result<(), String>) {
    struct Trickle<'a>(&'a [u8]);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.by_ref().take(1).read(buffer)
        }
    }

    let show = |message: Message| {
        let flag = if message.failure().is_some() { "!" } else { "" };
        format!("{flag}{}", String::from_utf8_lossy(message.content()))
    };
    let run = |source: &mut (dyn Read + Send)| {
        let mut found = Vec::new();
        let outcome = scan(scanner, source, "", &mut |messages| found.extend(messages.into_iter().map(show)));
        (found, outcome.map_err(|error| error.to_string()))
    };
    let whole = run(&mut &*input);
    assert_eq!(whole, run(&mut Trickle(input)));
    whole
}
