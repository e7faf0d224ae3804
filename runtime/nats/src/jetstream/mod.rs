//! JetStream, which is requests and replies in JSON on a NATS connection.

mod api;
mod consumer;
mod ephemeral;
pub mod input;
pub mod output;
mod receipt;
