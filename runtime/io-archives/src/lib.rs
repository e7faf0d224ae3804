//! Scanners for compressed streams and tar archives.

pub mod decompress;
pub mod tar;
