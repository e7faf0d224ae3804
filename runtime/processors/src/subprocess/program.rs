//! A running program that answers each frame with one frame, or with a line on stderr.

use std::io::{BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use pipesmith_core::limits::max_message_bytes;
use pipesmith_core::{Error, Result, error};
use pipesmith_host::spawn;

use super::{Codec, Settings};

/// How long further lines on stderr count as part of the same complaint.
const COMPLAINT_WINDOW: Duration = Duration::from_secs(1);
const QUEUED_EVENTS: usize = 16;

enum Event {
    Reply(Vec<u8>),
    Complaint(Vec<u8>),
    Broken(Error),
}

pub(super) struct Program {
    child: Child,
    stdin: ChildStdin,
    events: Receiver<Event>,
    broken: bool,
}

impl Program {
    pub fn start(settings: &Settings) -> Result<Self> {
        let mut command = Command::new(&settings.name);
        command.args(&settings.args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().map_err(|cause| error!("can't start `{}`: {cause}", settings.name))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three pipes were asked for")
        };
        let (replies, events) = mpsc::sync_channel(QUEUED_EVENTS);
        let program = Self { child, stdin, events, broken: false };
        let (complaints, codec, limit) = (replies.clone(), settings.codec_recv, settings.max_buffer);
        spawn("subprocess-stdout", move || {
            forward(stdout, codec, limit, Event::Reply, &replies);
            replies.send(Event::Broken(exited())).ok();
        })?;
        spawn("subprocess-stderr", move || {
            forward(stderr, Codec::Lines, limit, Event::Complaint, &complaints)
        })?;
        Ok(program)
    }

    pub fn is_usable(&mut self) -> bool {
        !self.broken && matches!(self.child.try_wait(), Ok(None))
    }

    pub fn exchange(&mut self, frame: &[u8]) -> Result<Vec<u8>> {
        let event = match self.stdin.write_all(frame) {
            Ok(()) => self.events.recv().unwrap_or_else(|_| Event::Broken(exited())),
            Err(cause) => Event::Broken(error!("can't write to the program: {cause}")),
        };
        match event {
            Event::Reply(reply) => Ok(reply),
            Event::Complaint(line) => Err(self.complaint(line)),
            Event::Broken(error) => {
                self.broken = true;
                Err(error)
            }
        }
    }

    /// Hears the program out. What it writes to stdout meanwhile belongs to the failed message.
    fn complaint(&mut self, mut text: Vec<u8>) -> Error {
        let deadline = Instant::now() + COMPLAINT_WINDOW;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.events.recv_timeout(left) {
                Ok(Event::Complaint(line)) if text.len() < max_message_bytes() => text.extend(line),
                Ok(Event::Complaint(_) | Event::Reply(_)) | Err(RecvTimeoutError::Timeout) => {}
                Ok(Event::Broken(_)) | Err(RecvTimeoutError::Disconnected) => {
                    self.broken = true;
                    break;
                }
            }
        }
        Error::new(String::from_utf8_lossy(&text))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Both fail only if the program is already gone.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn exited() -> Error {
    error!("the program exited without replying")
}

fn forward(
    pipe: impl Read,
    codec: Codec,
    limit: usize,
    event: fn(Vec<u8>) -> Event,
    events: &SyncSender<Event>,
) {
    let mut pipe = BufReader::new(pipe);
    while let Some(payload) = codec.read(&mut pipe, limit).transpose() {
        let is_last = payload.is_err();
        if events.send(payload.map_or_else(Event::Broken, event)).is_err() || is_last {
            return;
        }
    }
}
