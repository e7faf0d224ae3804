//! The processors. A statement that fails flags its messages, but an outage is waited out.

pub mod insert;
mod queries;
pub mod raw;
pub mod select;
