//! Buffers, which stand between the input and the processors.

pub mod memory;
pub mod none;
pub mod system_window;
