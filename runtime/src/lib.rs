//! The runtime that executables compiled by Pipesmith link.
//!
//! This crate is only a front. Each part is a crate of its own, so that a build compiles what its
//! config uses and nothing else; the features choose among them.

pub use pipesmith_core as core;
pub use pipesmith_host as host;
#[cfg(feature = "bloblang")]
pub use pipesmith_bloblang as bloblang;
#[cfg(feature = "methods")]
pub use pipesmith_methods as methods;
#[cfg(feature = "pipeline")]
pub use pipesmith_pipeline as pipeline;
#[cfg(feature = "io")]
pub use pipesmith_io as io;
#[cfg(feature = "processors")]
pub use pipesmith_processors as processors;
