//! Cron schedules, in UTC.

use std::sync::Arc;

use chrono::DateTime;
use croner::Cron;
use pipesmith_core::{Result, error};

#[derive(Clone)]
pub(crate) struct Schedule {
    pub name: String,
    /// A closure, so that the linker drops the calendar from dataflows that have no schedule.
    next_after: Arc<dyn Fn(i64) -> Option<i64> + Send + Sync>,
}

impl Schedule {
    pub fn parse(name: &str, cron: &str) -> Result<Self> {
        let cron = Cron::new(cron).parse().map_err(|cause| error!("schedule {name}: {cause}"))?;
        let next_after = move |millis: i64| {
            let time = DateTime::from_timestamp(millis.div_euclid(1000), 0)?;
            Some(cron.find_next_occurrence(&time, false).ok()?.timestamp_millis())
        };
        Ok(Self { name: name.to_owned(), next_after: Arc::new(next_after) })
    }

    /// The first tick after this time, if there ever is one.
    pub fn next_after(&self, millis: i64) -> Option<i64> {
        (self.next_after)(millis)
    }
}
