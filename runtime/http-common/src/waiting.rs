//! Waits on the network's threads: for a stop, a deadline or a rate limit.

use std::time::Duration;

use pipesmith_core::{Result, duration, error};
use pipesmith_host::stop::Stop;
use pipesmith_pipeline::RateLimit;
use pipesmith_serve::tokio::runtime::Runtime;
use pipesmith_serve::tokio::sync::watch;
use pipesmith_serve::tokio::time::{sleep, timeout};
use pipesmith_serve::{runtime, tokio};

/// Lets an input's own thread wait for the network, and give way to a stop.
pub struct Stopping {
    runtime: &'static Runtime,
    requested: watch::Receiver<bool>,
}

impl Stopping {
    pub fn on(stop: &Stop) -> Result<Self> {
        let (request, requested) = watch::channel(false);
        stop.on_request(move || _ = request.send(true));
        Ok(Self { runtime: runtime()?, requested })
    }

    /// `None` means that the stop came first.
    pub fn wait_for<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut requested = self.requested.clone();
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                _ = requested.wait_for(|requested| *requested) => None,
                done = work => Some(done),
            }
        })
    }
}

/// A `limit` of zero is none.
pub async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Result<T> {
    if limit.is_zero() {
        return Ok(work.await);
    }
    let nanos = limit.as_nanos().try_into().unwrap_or(i64::MAX);
    timeout(limit, work).await.map_err(|_| error!("timed out after {}", duration::format(nanos)))
}

pub async fn wait_for_turn(limit: &dyn RateLimit) {
    while let Some(pause) = limit.try_turn() {
        sleep(pause).await;
    }
}
