//! The topic input and output, by which a pipeline feeds or drains a dataflow.

pub mod input;
pub mod output;

use pipesmith_core::{Result, bail};
use pipesmith_host::flags;
use pipesmith_topics::Store;

fn open_store() -> Result<Store> {
    let flags = flags::current();
    if flags.broker().is_some() {
        bail!("`topic` works on embedded topics, and a broker is set; use `kafka_franz` or `fluvio`");
    }
    Store::open(&flags.data_dir())
}
