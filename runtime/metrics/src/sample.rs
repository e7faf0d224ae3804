//! Copies of the latest records and of a state's rows, for people to look at.

use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use pipesmith_core::{Error, Message};
use pipesmith_host::lock;

use crate::{Meter, served};

pub const LATEST_RECORDS: usize = 20;
const EXCERPT_BYTES: usize = 4096;

/// The start of some bytes. The only way to read it hides the environment's secrets.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    start: Vec<u8>,
    /// Of the whole.
    pub size: usize,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub time: SystemTime,
    /// Its partition and offset, in a topic.
    pub position: Option<(i32, u64)>,
    pub key: Option<Excerpt>,
    pub value: Excerpt,
    /// Why it is flagged, or a dead letter.
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub columns: Vec<String>,
    pub cells: Vec<Vec<Excerpt>>,
}

impl Excerpt {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self { start: bytes[..bytes.len().min(EXCERPT_BYTES)].to_vec(), size: bytes.len() }
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.start);
        if self.start.len() == self.size {
            return served::text(&text);
        }
        served::start_of_text(text.trim_end_matches(char::REPLACEMENT_CHARACTER)) + "…"
    }
}

impl Meter {
    /// Keeps the last few of a chunk.
    pub fn sample(&self, messages: &[Message]) {
        let (time, mut samples) = (SystemTime::now(), lock(&self.samples));
        for message in &messages[messages.len().saturating_sub(LATEST_RECORDS)..] {
            let error = message.failure().map(|failure| failure.error.clone());
            samples.push_front(Sample {
                time,
                position: None,
                key: None,
                value: Excerpt::of(message.content()),
                error,
            });
        }
        samples.truncate(LATEST_RECORDS);
    }

    /// The newest first.
    pub fn samples(&self) -> Vec<Sample> {
        lock(&self.samples).iter().cloned().collect()
    }

    /// A place for one thread's rows of a state, which are shown for as long as it is held.
    pub fn share_of_rows(&self) -> Arc<Mutex<Rows>> {
        let (share, mut shares) = (Arc::default(), lock(&self.rows));
        shares.retain(|share| share.strong_count() > 0);
        shares.push(Arc::downgrade(&share));
        share
    }

    pub fn rows(&self) -> Rows {
        let mut all = Rows::default();
        for share in lock(&self.rows).iter().filter_map(Weak::upgrade) {
            let Rows { columns, cells } = lock(&share).clone();
            all.columns = columns;
            all.cells.extend(cells);
        }
        all
    }
}
