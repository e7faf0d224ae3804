//! The `http_client` and `websocket` inputs and outputs, and the `http` processor.

pub mod auth;
mod client;
mod connector;
pub mod input;
pub mod output;
mod policy;
pub mod processor;
mod reply;
mod request;
mod settings;
mod transport;
mod url;
pub mod websocket;
