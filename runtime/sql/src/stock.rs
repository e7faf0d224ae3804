//! The connections that a component keeps, within its `conn_max_*` limits.

use std::time::{Duration, Instant};

use pipesmith_pipeline::Monitor;

use crate::session::Session;

/// How long a connection beyond `conn_max_idle` is kept, so that a lull between chunks closes none.
pub const GRACE: Duration = Duration::from_secs(1);

pub struct Limits {
    idle_time: Duration,
    life_time: Duration,
    idle: usize,
    open: usize,
}

impl Limits {
    /// One connection, kept for good, since a database in memory would end with it.
    pub const SINGLE: Self = Self { idle_time: Duration::MAX, life_time: Duration::MAX, idle: 1, open: 1 };

    pub fn new(idle_time: Option<Duration>, life_time: Option<Duration>, idle: i64, open: i64) -> Self {
        let limit = |time: Option<Duration>| time.filter(|time| !time.is_zero()).unwrap_or(Duration::MAX);
        Self {
            idle_time: limit(idle_time),
            life_time: limit(life_time),
            idle: idle.try_into().unwrap_or(0),
            open: open.try_into().ok().filter(|&open| open > 0).unwrap_or(usize::MAX),
        }
    }
}

pub struct Stock {
    limits: Limits,
    state: Monitor<State>,
}

#[derive(Default)]
struct State {
    /// Each with the time of its return, the latest last.
    idle: Vec<(Session, Instant)>,
    leased: usize,
}

/// The right to hold one connection. Whatever is left in it goes back to the stock.
pub struct Lease<'a> {
    pub session: Option<Session>,
    stock: &'a Stock,
}

impl Stock {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Monitor::default() }
    }

    /// Waits for room. The lease holds an idle connection, if there is one.
    pub fn lease(&self) -> Lease<'_> {
        let mut state = self.state.wait_until(|state| state.leased < self.limits.open);
        state.leased += 1;
        let latest = state.idle.pop();
        drop(state);
        let session = latest.filter(|(session, since)| self.is_fresh(session, *since));
        Lease { session: session.map(|(session, _)| session), stock: self }
    }

    /// Closes the idle connections that are too old or too many.
    pub fn prune(&self) {
        let mut state = self.state.lock();
        let mut left = state.idle.len();
        let closing = Vec::from_iter(state.idle.extract_if(.., |(session, since)| {
            let is_surplus = left > self.limits.idle && since.elapsed() >= GRACE;
            let closes = is_surplus || !self.is_fresh(session, *since);
            left -= usize::from(closes);
            closes
        }));
        drop(state);
        drop(closing);
    }

    pub fn clear(&self) {
        let closing = std::mem::take(&mut self.state.lock().idle);
        drop(closing);
    }

    fn is_fresh(&self, session: &Session, idle_since: Instant) -> bool {
        session.opened.elapsed() < self.limits.life_time && idle_since.elapsed() < self.limits.idle_time
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let reusable = self.session.take().filter(Session::is_reusable);
        let mut state = self.stock.state.lock();
        state.idle.extend(reusable.map(|session| (session, Instant::now())));
        state.leased -= 1;
        if state.leased + 1 == self.stock.limits.open {
            self.stock.state.notify();
        }
    }
}
