//! What a component tells the engine about itself.

/// A component's place in the config.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub name: &'static str,
    pub label: &'static str,
    pub path: &'static str,
}

/// How a step may be scheduled. The greater of two suits both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concurrency {
    /// It only computes.
    #[default]
    Parallel,
    /// It sleeps or uses the network.
    Waits,
    /// It touches shared state, so batches pass one at a time and in order.
    Ordered,
}
