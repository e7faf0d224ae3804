//! Bloblang's YAML methods.

mod read;
mod scalar;
mod write;

pub use read::parse_yaml;
pub use write::format_yaml;
