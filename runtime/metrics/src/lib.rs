//! What a run knows of itself: counts, timings, connections and latest records.
//!
//! Each component has a [`Meter`], which the engines add to once for a chunk or a commit. Inputs
//! and outputs are always counted, for the closing summary. The rest is measured only at a higher
//! [`Detail`], which those who would show it ask for.

mod connection;
mod custom;
mod meter;
pub mod progress;
pub mod run;
mod sample;
pub mod served;
pub mod tally;
mod timing;

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use connection::Connection;
pub use custom::{Kind, Metric, Reading};
pub use meter::{Incident, Measure, Meter, Role, Share, step_failed};
pub use sample::{Excerpt, LATEST_RECORDS, Rows, Sample};
pub use timing::{Distribution, Timing};

static DETAIL: AtomicU8 = AtomicU8::new(0);

/// Each includes those before it.
#[derive(Clone, Copy)]
pub enum Detail {
    /// How far behind a dataflow is, for the progress bar.
    Lag = 1,
    Metrics,
    /// Copies of the latest records, and of states' rows.
    Records,
}

impl Detail {
    /// It holds for the components that are built afterwards.
    pub fn ask_for(self) {
        DETAIL.fetch_max(self as u8, Relaxed);
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        DETAIL.load(Relaxed) >= self as u8
    }
}
