//! Caches.

pub mod file;
mod local;
pub mod lru;
pub mod memory;
pub mod multilevel;
pub mod noop;
pub mod ttlru;
