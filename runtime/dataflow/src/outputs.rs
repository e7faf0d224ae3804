//! Where a service's results go.

use pipesmith_core::Result;
use pipesmith_topics::{Appends, Record, TopicId};

use crate::route::Route;

/// The sinks of the running service. What is sent stands only if the whole source record succeeds.
pub struct Outputs<'a> {
    pub(crate) appends: &'a mut Appends,
    pub(crate) sinks: &'a [TopicId],
    pub(crate) timestamp: i64,
    pub(crate) route: Option<&'a Route<'a>>,
}

impl Outputs<'_> {
    /// Sends a record whose value is what `write` appends to the buffer.
    #[inline]
    pub fn send(
        &mut self,
        sink: usize,
        key: Option<&[u8]>,
        write: impl FnOnce(&mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let record = Record { key, timestamp: self.timestamp, ..Record::default() };
        self.appends.push_with(self.sinks[sink], &record, write)
    }
}
