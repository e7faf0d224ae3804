//! Buffers, which stand between the input and the processors.

pub mod none;
