//! Runs dataflows on Fluvio, at least once, and connects pipelines to it.
//!
//! The `fluvio` crate finds the cluster and manages its topics. Records travel as its protocol's own
//! requests, because its producer restamps them and retries an outage in silence, and its consumer
//! can only save the offset of the last record that it read, whatever became of it.

mod bookmark;
mod client;
mod commands;
pub mod input;
mod lane;
mod link;
pub mod output;
mod partition;
mod run;
mod sender;
mod tls;

use pipesmith_connector::Fault;

/// What `--broker fluvio://` needs.
pub const FLUVIO: pipesmith_dataflow::Cluster =
    pipesmith_dataflow::Cluster { scheme: "fluvio", connect: commands::connect, run: run::run };

/// The outcome of something that may work at another attempt.
type Attempt<T> = Result<T, Fault>;
