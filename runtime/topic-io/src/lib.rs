//! The topic input and output, by which a pipeline feeds or drains a dataflow.

pub mod input;
pub mod output;
