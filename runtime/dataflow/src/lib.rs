//! The engine that runs Pipesmith's dataflows: services, state, windows and SQL.
//!
//! The compiler emits a [`Handler`] for each source, from a record's bytes to [`Outputs`], and
//! describes the rest as a [`Dataflow`]. Every loop, commit and piece of state lives here, and
//! nothing here knows a record's type.

mod context;
mod describe;
pub mod engine;
mod entry;
mod latest;
mod outputs;
mod route;
mod schedule;
mod sql;
mod state;
mod state_command;
mod window;

pub use context::{KeyType, enter_window, in_windows, key, partition, window};
pub use describe::{Borrowed, Dataflow, Handler, Service, Source, State, Tuning, Window};
pub use engine::meters::count_steps;
pub use entry::{Cluster, command, main, main_with};
pub use latest::latest_records;
pub use outputs::Outputs;
pub use pipesmith_guard::step;
pub use pipesmith_topics::{Record, Start};
pub use route::Spread;
pub use sql::{ColumnSchema, LazyDf, Rows, StateFrame, frame, sql};
pub use state::{
    Cell, ColumnType, ColumnValue, CountItem, Counter, Row, RowHandle, count_items, counter, counts, row,
};

/// What every step has in scope, beside its service's accessors.
pub mod prelude {
    pub use crate::context::{KeyType, key, window};
    pub use crate::sql::{ColumnSchema, LazyDf, sql};
}
