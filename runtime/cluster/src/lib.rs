//! Runs dataflows on Kafka, exactly once, across copies.
//!
//! A dataflow's work is cut into tasks, and a consumer group deals them out to the copies. That
//! only balances the load. What keeps results exact is each task's transactional id: whoever takes
//! a task over fences its last owner, and then reads the positions and state that were committed.

mod admin;
mod changelog;
mod client;
mod commands;
mod compacted;
mod fetcher;
mod hanging;
mod lanes;
mod link;
mod plan;
mod run;
mod sender;
mod share;
mod starts;
mod watch;

use pipesmith_connector::Fault;

/// What `--broker kafka://` needs.
pub const KAFKA: pipesmith_dataflow::Cluster =
    pipesmith_dataflow::Cluster { scheme: "kafka", connect: commands::connect, run: run::run };

/// The outcome of something that may work at another attempt.
type Attempt<T> = Result<T, Fault>;
