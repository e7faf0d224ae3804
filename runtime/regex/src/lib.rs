//! Regular expressions in Go's dialect.

mod greedy;
mod methods;
mod pattern;
mod subject;

pub use methods::{find_all, find_all_object, find_all_submatch, find_object, is_match, replace_all};
pub use pattern::{Groups, Pattern, Searcher};
