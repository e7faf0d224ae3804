//! Inputs, outputs, buffers and scanners that need no network.

pub mod batching;
pub mod buffer;
#[cfg(test)]
mod delivery_tests;
pub mod input;
pub mod output;
mod pipe;
mod program;
mod queue;
pub mod scanner;
