//! Stands in for SDF's `sdfg` crate, so that a dataflow's Rust builds unchanged.

pub use anyhow::{self, Result};
pub use pipesmith_sdfg_macros::sdf;
pub use {serde, serde_json};

/// Expands to nothing: the compiler declares a package's modules and bindings itself, so that they
/// share the dataflow's types.
#[macro_export]
macro_rules! sdf_package {
    ($($settings:tt)*) => {};
}
