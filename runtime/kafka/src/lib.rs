//! Kafka inputs and outputs, on librdkafka.
//!
//! Wombat has two families of settings: `kafka`, and `kafka_franz` with `redpanda`. The modules
//! `kafka` and `franz` translate each into the one reader and the one writer.

pub mod client;
pub mod input;
mod native;
pub mod output;
mod partition_queue;
pub mod reach;
pub mod security;
mod size;

pub use partition_queue::{Fetched, PartitionQueue};
pub use rdkafka;

/// The metadata that tells a record without a value from one whose value is empty.
const TOMBSTONE: &[u8] = b"kafka_tombstone_message";

/// Kafka's rule.
fn is_topic_name(name: &str) -> bool {
    let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    !matches!(name, "" | "." | "..") && name.len() <= 249 && name.bytes().all(is_legal)
}
