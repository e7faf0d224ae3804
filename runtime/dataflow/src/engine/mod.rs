//! Running a dataflow.
//!
//! Services that share state form a group, and each group runs on a thread of its own. A thread
//! works in rounds: it reads and computes with no lock held, then commits the round's outputs,
//! positions and state changes as one transaction. Groups meet only in their topics.

mod coordinator;
pub(crate) mod embedded;
pub mod link;
pub(crate) mod meters;
pub mod plan;
mod service;
#[cfg(test)]
mod tests;
mod worker;

pub use coordinator::{Coordinator, join_all};
pub use embedded::lock_dataflow;
pub use worker::Worker;
