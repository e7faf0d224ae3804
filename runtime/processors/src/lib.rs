//! Processors, and the `local` rate limit.
//!
//! Each module builds the component of its name, apart from `attempt` (`try`), `repeat` (`while`) and
//! `sequence` (`processors`). Those that need a heavy library are in crates of their own.

pub mod archive;
pub mod attempt;
pub mod benchmark;
mod binary;
pub mod bounds_check;
pub mod branch;
pub mod cache;
pub mod cached;
pub mod catch;
pub mod chain;
pub mod command;
pub mod crash;
pub mod dedupe;
pub mod for_each;
pub mod group_by;
pub mod group_by_value;
mod in_place;
pub mod insert_part;
pub mod local_rate_limit;
pub mod log;
pub mod metric;
pub mod noop;
mod observe;
mod overlap;
pub mod parallel;
pub mod rate_limit;
pub mod repeat;
pub mod resource;
pub mod retry;
pub mod select_parts;
pub mod sequence;
pub mod sleep;
pub mod split;
pub mod subprocess;
pub mod switch;
pub mod sync_response;
#[cfg(test)]
mod testing;
pub mod unarchive;
pub mod workflow;

use in_place::edit_each;
pub use in_place::{InPlace, per_message};
