//! Go's regular expressions, periods and algorithm names, as both the compiler and the runtime read them.

pub mod json_path;
pub mod json_schema;
pub mod names;
pub mod period;
pub mod regex;
pub mod strftime;
pub mod url;
