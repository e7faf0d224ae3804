//! The measurements, by what they are compared with.

pub mod builds;
pub mod dataflows;
pub mod peer;
pub mod scaling;
