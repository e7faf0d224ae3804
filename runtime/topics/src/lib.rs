//! Embedded topics: one SQLite file, and the commands that read and write it.
//!
//! Writers gather records in [`Appends`], outside any lock, and hand them to [`Store::commit`] with
//! the positions and state changes that belong with them. A [`Reader`] follows one topic.
//! `docs/topics.md` describes the stored format.

mod appends;
mod batch;
pub mod commands;
mod lock;
mod reader;
mod record;
mod store;
pub mod wire;

pub use appends::{Appends, TopicId};
pub use batch::{Batch, BatchBuilder, Packed};
pub use lock::RunLock;
pub use reader::{Reader, Start};
pub use record::{Headers, Record, now_millis};
pub use store::{Changes, Consumer, Position, Retention, Store, TopicSummary, Transaction};
