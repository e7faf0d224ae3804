//! The `http_server` input and output.

mod endpoints;
pub mod input;
pub mod output;
mod path;
mod upgrade;
mod verbs;
