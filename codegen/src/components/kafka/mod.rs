//! Kafka's inputs and outputs: `kafka`, and `kafka_franz` with its sibling `redpanda`.

mod checks;
mod connection;
mod inputs;
mod outputs;

use super::Component;

pub const ALL: &[Component] =
    &[inputs::KAFKA, inputs::FRANZ, inputs::REDPANDA, outputs::KAFKA, outputs::FRANZ, outputs::REDPANDA];
