//! The engine that runs Pipesmith's pipelines.
//!
//! An [`Input`] pushes chunks of messages, each with an [`Ack`], into an [`Output`]. Everything on
//! the way (processors, batching, retries, buffers) is an output that wraps the next one.

pub mod ack;
pub mod back_pressure;
mod backoff;
pub mod chunk;
mod context;
pub mod handover;
pub mod input;
pub mod metered;
mod monitor;
pub mod output;
mod processor;
pub mod reply;
mod resources;
pub mod retry;
mod run;
mod settings;
mod stage;
pub mod turn;

pub use ack::{Ack, Cause, Refusal, Trail};
pub use backoff::{Backoff, Delays};
pub use context::Context;
pub use input::{Buffer, Input};
pub use monitor::Monitor;
pub use output::{Output, Sink};
pub use processor::{Batch, Processor, Processors};
pub use resources::{Cache, RateLimit, Resources, SharedInput};
pub use run::{Stream, main};
pub use settings::{ErrorHandling, LogFile, Logger, Pipeline, Settings, Strategy};
pub use turn::Turn;
