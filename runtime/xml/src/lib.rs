//! Bloblang's XML methods.
//!
//! An element is a key. Its attributes are keys that start with `-`, and text beside them is `#text`.

mod read;
mod write;

pub use read::parse_xml;
pub use write::format_xml;

const ATTRIBUTE_MARK: &[u8] = b"-";
const TEXT_KEY: &[u8] = b"#text";
