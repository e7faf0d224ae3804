//! Components that count what passes through them, once for each chunk.
//!
//! The compiler puts these around the inputs and outputs that hold no others, and, in an executable
//! that can show metrics, around everything else. Those others are left bare unless the run asks.

mod ends;
mod processors;
mod resources;

pub use ends::{buffer, input, output};
use pipesmith_core::Message;
pub use processors::{chain, group, processor};
pub use resources::{cache, rate_limit};

fn count_batches(messages: &[Message]) -> usize {
    messages.windows(2).filter(|pair| pair[0].batch != pair[1].batch).count()
        + usize::from(!messages.is_empty())
}
