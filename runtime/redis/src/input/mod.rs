//! The inputs.

pub mod list;
pub mod pubsub;
pub mod streams;

use std::time::Duration;

/// How long a command may block. A stop waits for it, and to Redis zero means for ever.
fn blocking_time(timeout: Duration) -> Duration {
    const LONGEST: Duration = Duration::from_secs(1);
    if timeout.is_zero() { LONGEST } else { timeout.clamp(Duration::from_millis(10), LONGEST) }
}
