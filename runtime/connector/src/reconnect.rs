//! Waiting for a service that is down.

use std::time::Duration;

use pipesmith_core::{Error, Result};
use pipesmith_host::stop::Stop;
use pipesmith_host::{log_info, log_warn};
use pipesmith_metrics::{Connection, Detail};
use pipesmith_pipeline::{Backoff, Delays};

const BACKOFF: Backoff = Backoff {
    initial_interval: Duration::from_millis(100),
    max_interval: Duration::from_secs(3),
    max_elapsed_time: Duration::ZERO,
};

/// Why an attempt on a service failed.
#[derive(Debug)]
pub enum Fault {
    /// It may be back later.
    Down(Error),
    /// No retry can help, as with a malformed address.
    Fatal(Error),
}

/// For a caller that won't try again.
impl From<Fault> for Error {
    fn from((Fault::Down(cause) | Fault::Fatal(cause)): Fault) -> Self {
        cause
    }
}

/// The pauses and log lines of one connection's outages, which `/ready` hears of too.
pub struct Reconnect {
    service: String,
    outage: Option<Delays>,
    connection: Connection,
}

impl Reconnect {
    /// `service` names it in logs, so it must hold no secret: see [`crate::redacted`].
    pub fn new(service: impl Into<String>) -> Self {
        Self { service: service.into(), outage: None, connection: Connection::of_owner() }
    }

    /// Tries until it works. `None` means that a stop was requested first.
    pub fn until<T>(
        &mut self,
        stop: &Stop,
        mut attempt: impl FnMut() -> Result<T, Fault>,
    ) -> Result<Option<T>> {
        self.connection.expect();
        while !stop.requested() {
            match attempt() {
                Ok(done) => {
                    self.succeeded();
                    return Ok(Some(done));
                }
                Err(Fault::Down(cause)) => self.pause(&cause, stop),
                Err(Fault::Fatal(cause)) => return Err(cause.context(&self.service)),
            }
        }
        Ok(None)
    }

    /// Logs a failure and waits, longer each time, or until a stop is requested.
    pub fn pause(&mut self, cause: &Error, stop: &Stop) {
        self.connection.down(cause);
        let delay =
            self.outage.get_or_insert_with(|| BACKOFF.delays()).next().unwrap_or(BACKOFF.max_interval);
        log_warn!("{} is unavailable, and is tried again in {} ms: {cause}", self.service, delay.as_millis());
        stop.sleep(delay);
    }

    pub fn succeeded(&mut self) {
        self.connection.up();
        if self.outage.take().is_some() {
            log_info!("{} is available again", self.service);
        }
    }
}

/// For an output that connects when it first writes. If the run can be asked whether it is ready, this
/// makes the `attempt` in the background until it works, or gives `None` because the output is gone.
pub fn connect_early(mut attempt: impl FnMut() -> Option<Result<(), Fault>> + Send + 'static) {
    if !Detail::Metrics.is_wanted() {
        return;
    }
    let connection = Connection::of_owner();
    connection.expect();
    let started = pipesmith_host::spawn("early connection", move || {
        for delay in BACKOFF.delays() {
            match attempt() {
                Some(Ok(())) => return connection.up(),
                Some(Err(fault)) => connection.down(&fault.into()),
                None => return,
            }
            std::thread::sleep(delay);
        }
    });
    // The first write connects in any case.
    if let Err(cause) = started {
        connection.down(&cause);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_outage_is_tried_again_and_only_until_a_stop() {
        let (mut reconnect, stop) = (Reconnect::new("the service"), Stop::default());
        let mut answers =
            [Err(Fault::Down(Error::new("refused"))), Ok(7), Err(Fault::Fatal(Error::new("no")))].into_iter();
        assert_eq!(reconnect.until(&stop, || answers.next().unwrap()).unwrap(), Some(7));
        assert_eq!(
            reconnect.until(&stop, || answers.next().unwrap()).unwrap_err().to_string(),
            "the service: no"
        );
        let stopped = reconnect.until(&stop, || {
            stop.request();
            Err::<(), _>(Fault::Down(Error::new("refused")))
        });
        assert_eq!(stopped.unwrap(), None);
    }
}
