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

pub trait Viewer {
    fn show(&mut self, record: &Record, partition: i32, offset: u64) -> Result<(), Exit>;

    /// Called before a wait, and before a position is saved.
    fn flush(&mut self) -> Result<(), Exit>;
}

pub type Connect = fn(address: &str) -> Result<Box<dyn Topics>>;

static CONNECT: OnceLock<Connect> = OnceLock::new();

/// Lets the commands take `--broker`. A cluster's client is large, so it is linked only if this is called.
pub fn link(connect: Connect) {
    CONNECT.get_or_init(|| connect);
}

pub fn no_cluster() -> Error {
    error!("this executable can't use a broker: build it with `--with kafka`")
}

/// By the same rules as a run's.
pub(super) fn open(flags: &RunFlags) -> Result<Box<dyn Topics>> {
    match flags.broker() {
        Some(address) => CONNECT.get().ok_or_else(no_cluster)?(&address),
        None => Ok(Box::new(Embedded(flags.data_dir()))),
    }
}
