//! Where the commands' topics live: in a data directory, or on a cluster.

use std::io::Write;
use std::sync::OnceLock;

use pipesmith_core::{Error, Result, error};
use pipesmith_host::flags::RunFlags;

use super::Exit;
use super::embedded::Embedded;
use crate::{Appends, Record, Retention, Start};

/// What `produce`, `consume` and `topics` do, wherever the topics are.
pub trait Topics {
    /// Creates the topic if it is missing, and limits `appends` to what it takes.
    fn writer(&self, writing: &Writing, appends: &mut Appends) -> Result<Writer>;

    fn read(&self, reading: &Reading, viewer: &mut dyn Viewer) -> Result<(), Exit>;

    fn list(&self, out: &mut dyn Write) -> Result<(), Exit>;

    fn create(&self, topic: &str, partitions: Option<u32>) -> Result<()>;

    fn delete(&self, topic: &str) -> Result<(), Exit>;

    fn retain(&self, topic: &str, retention: Retention) -> Result<(), Exit>;
}

/// Stores what was appended, and returns once that is safe.
pub type Writer = Box<dyn FnMut(&mut Appends) -> Result<()>>;

pub struct Writing<'a> {
    pub topic: &'a str,
    pub partition: Option<u32>,
    pub compression: Option<&'static str>,
}

pub struct Reading {
    pub topic: String,
    /// Absent for all of them.
    pub partition: Option<u32>,
    pub start: Start,
    /// The offset to stop after.
    pub last: Option<u64>,
    /// Whether to wait for more at the end.
    pub follow: bool,
    /// The name to save the position under, and to resume from.
    pub consumer: Option<String>,
}

impl Reading {
    /// The first offset not to show, in a partition whose records now end at `end`.
    pub fn stop_at(&self, end: u64) -> u64 {
        let after_last = self.last.map_or(u64::MAX, |last| last.saturating_add(1));
        if self.follow { after_last } else { after_last.min(end) }
    }
}

pub trait Viewer {
    fn show(&mut self, record: &Record, partition: i32, offset: u64) -> Result<(), Exit>;

    /// Called before a wait, and before a position is saved.
    fn flush(&mut self) -> Result<(), Exit>;
}

pub type Connect = fn(address: &str) -> Result<Box<dyn Topics>>;

static LINKED: OnceLock<Vec<(&str, Connect)>> = OnceLock::new();

/// Lets the commands take `--broker`, for these schemes. A cluster's client is large, so it is
/// linked only if it is named here.
pub fn link(clusters: impl IntoIterator<Item = (&'static str, Connect)>) {
    LINKED.get_or_init(|| clusters.into_iter().collect());
}

/// The kind of cluster that an address names. `fluvio` alone is an address too.
pub fn scheme(address: &str) -> &str {
    address.split_once("://").map_or(address, |(scheme, _)| scheme)
}

/// Why an address that no linked cluster takes can't be used.
pub fn no_cluster(address: &str) -> Error {
    match scheme(address) {
        kind @ ("kafka" | "fluvio") => {
            error!("this executable can't use that broker: build it with `--with {kind}`")
        }
        _ => error!("the broker is not understood: write kafka://HOST:PORT, fluvio://HOST:PORT or fluvio"),
    }
}

/// By the same rules as a run's.
pub fn open(flags: &RunFlags) -> Result<Box<dyn Topics>> {
    let Some(address) = flags.broker() else { return Ok(Box::new(Embedded(flags.data_dir()))) };
    let linked = LINKED.get().into_iter().flatten().find(|(kind, _)| *kind == scheme(&address));
    linked.ok_or_else(|| no_cluster(&address))?.1(&address)
}
