//! The small languages that both the compiler and the runtime read: regular expressions, JSONPath and so on.

pub mod json_path;
pub mod json_schema;
pub mod names;
pub mod period;
pub mod query;
pub mod regex;
pub mod strftime;
pub mod url;
