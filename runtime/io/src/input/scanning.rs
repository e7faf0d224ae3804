//! Runs a scanner for an input: until a stop, and on several threads where the scanner allows it.

use std::io::{self, Read};
use std::os::fd::AsFd;

use pipesmith_core::Result;
use pipesmith_host::stop::Stop;
use pipesmith_pipeline::turn::{Deliver, read_in_turns};
use pipesmith_pipeline::{Context, Turn};

use crate::scanner::{Scanner, scan};

/// Scans a file or pipe until it ends or a stop is requested. Returns whether it ended.
pub(super) fn scan_until(
    context: &Context,
    scanner: &dyn Scanner,
    source: impl Read + AsFd + Send,
    name: &str,
    deliver: &Deliver,
) -> Result<bool> {
    let mut source = Stoppable { source, stop: context.stop(), stopped: false };
    let in_turns = scanner
        .chunks(&mut source, name)
        .map(|mut next| read_in_turns(context.threads(), &mut next, deliver));
    let outcome = in_turns
        .unwrap_or_else(|| scan(scanner, &mut source, name, &mut |chunk| deliver(chunk, Turn::default())));
    if source.stopped { Ok(false) } else { outcome.map(|()| true) }
}

/// A stop reads as an error and not as the end, so that half a line is not taken for a message.
struct Stoppable<'a, R> {
    source: R,
    stop: &'a Stop,
    stopped: bool,
}

impl<R: Read + AsFd> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if !self.stop.wait_readable(&self.source)? {
                self.stopped = true;
                return Err(io::Error::other("stopped"));
            }
            match self.source.read(buffer) {
                Err(cause)
                    if matches!(cause.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock) => {}
                outcome => return outcome.inspect(|&count| pipesmith_metrics::progress::advance(count)),
            }
        }
    }
}
