//! Reading. A fetcher thread fills a lane for each partition, and the input's own thread sends
//! them on as their windows allow.

mod checkpoint;
mod fetcher;
pub mod franz;
pub mod kafka;
mod lanes;
mod member;
mod reader;
mod records;
mod source;
mod topics;

use std::time::Duration;

pub use self::source::Start;

const NEVER: Duration = Duration::from_secs(u32::MAX as u64);
