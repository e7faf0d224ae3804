//! What a config says about timeouts, statuses and retries.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_pipeline::RateLimit;
use pipesmith_serve::StatusCode;

pub struct Policy {
    pub rate_limit: Option<Arc<dyn RateLimit>>,
    pub timeout: Duration,
    pub retry_period: Duration,
    pub max_retry_backoff: Duration,
    pub retries: i64,
    pub follow_redirects: bool,
    pub backoff_on: Vec<i64>,
    pub drop_on: Vec<i64>,
    pub successful_on: Vec<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Success,
    Retry,
    BackOff,
    GiveUp,
}

impl Policy {
    pub fn judge(&self, status: StatusCode) -> Verdict {
        let is_in = |codes: &[i64]| codes.contains(&status.as_u16().into());
        if is_in(&self.drop_on) {
            Verdict::GiveUp
        } else if is_in(&self.backoff_on) {
            Verdict::BackOff
        } else if status.is_success()
            || is_in(&self.successful_on)
            || (status.is_redirection() && !self.follow_redirects)
        {
            Verdict::Success
        } else {
            Verdict::Retry
        }
    }
}
