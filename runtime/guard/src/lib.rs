//! Turning a step's error or panic into the failure of one record.

use std::any::Any;
use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use pipesmith_core::{Error, Result, error};

thread_local! {
    /// The step that is running, or the service between steps. `None` outside a record.
    static RUNNING: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// Calls one of the user's functions, so that its error or panic bears its name.
#[inline]
pub fn step<T, E: Display>(name: &'static str, call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let outer = RUNNING.replace(Some(name));
    let outcome = call();
    RUNNING.set(outer);
    outcome.map_err(|cause| step_failed(name, &cause))
}

#[cold]
fn step_failed(name: &str, cause: &dyn Display) -> Error {
    error!("{name}: {cause:#}")
}

#[inline]
pub fn catch_panic<T>(service: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    RUNNING.set(Some(service));
    // The caller undoes whatever a failed record wrote, so nothing half done is seen again.
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let culprit = RUNNING.take().unwrap_or(service);
    outcome.unwrap_or_else(|payload| Err(error!("{culprit} panicked: {}", message(&*payload))))
}

/// Leaves the report of a step's panic to the log line of its record.
pub fn silence_caught_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if RUNNING.get().is_none() {
            report(panic);
        }
    }));
}

fn message(payload: &dyn Any) -> &str {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    payload.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("no message")
}
