//! Inputs, outputs, buffers and scanners that need no network.

pub mod buffer;
pub mod input;
pub mod output;
pub mod scanner;
