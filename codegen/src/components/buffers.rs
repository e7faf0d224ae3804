//! Buffers.

use super::{Component, Kind};

pub const ALL: &[Component] =
    &[Component::new(Kind::Buffer, "none", "io::buffer::none", "No buffer: the input waits for the output.")];
