//! A component's way to its database, which waits out every outage.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock, mpsc};
use std::time::Duration;

use pipesmith_connector::Reconnect;
use pipesmith_core::{Concurrency, Error, Result};
use pipesmith_host::lock;
use pipesmith_host::stop::Stop;

use crate::init::Init;
use crate::session::Session;
use crate::stock::{GRACE, Limits, Stock};
use crate::{Database, Failure};

/// How long the start waits for a server's first answer, so that components' init scripts run in order.
const START_PATIENCE: Duration = Duration::from_secs(5);

pub struct Pool {
    shared: Arc<Shared>,
    closed: Stop,
}

struct Shared {
    database: Box<dyn Database>,
    init: Mutex<Init>,
    stock: Stock,
    /// Work that lost a conflict runs alone, or a component's own writes could go on undoing each other.
    turns: RwLock<()>,
    /// Held by the one thread that logs an outage and pauses for all.
    reconnect: Mutex<Reconnect>,
    is_up: AtomicBool,
}

impl Pool {
    /// Connects and runs the init scripts: now if it can, and else as soon as the database is up.
    pub fn open(database: Box<dyn Database>, init: Init, limits: Limits) -> Result<Self> {
        pipesmith_metrics::Connection::of_owner().expect();
        let (name, is_embedded) = (database.name(), database.is_embedded());
        let shared = Arc::new(Shared {
            database,
            init: Mutex::new(init),
            stock: Stock::new(if is_embedded { Limits::SINGLE } else { limits }),
            turns: RwLock::default(),
            reconnect: Mutex::new(Reconnect::new(&name)),
            is_up: AtomicBool::new(false),
        });
        let pool = Self { shared: Arc::clone(&shared), closed: Stop::default() };
        let closed = pool.closed.clone();
        let (report, first_attempt) = mpsc::channel();
        pipesmith_host::spawn("sql pool", move || {
            let _ = report.send(shared.attempt(&mut |_| Ok(())));
            shared.tend(&closed);
        })?;
        match first_attempt.recv_timeout(if is_embedded { Duration::MAX } else { START_PATIENCE }) {
            Ok(Err(Failure::Refused(cause) | Failure::Unfit(cause))) => Err(cause.context(name)),
            _ => Ok(pool),
        }
    }

    /// Does the work, again after each outage. A stop doesn't end the wait, since what was read must be
    /// written; `shutdown_timeout` does.
    pub fn run<T>(&self, work: impl FnMut(&mut Session) -> Result<T, Failure>) -> Result<T, Failure> {
        self.run_until(&Stop::default(), work)
    }

    /// As [`Self::run`], but gives the outage if a stop is requested.
    pub fn run_until<T>(
        &self,
        stop: &Stop,
        mut work: impl FnMut(&mut Session) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.shared.persist(stop, &mut work)
    }

    /// Does pieces of work that succeed or fail separately. An embedded database first gets them all in
    /// one transaction, which spares a sync of the disk for each.
    pub fn run_each<T>(
        &self,
        pieces: &[T],
        work: impl Fn(&mut Session, &T) -> Result<(), Failure>,
    ) -> Vec<Result<(), Failure>> {
        if self.is_embedded() && pieces.len() > 1 {
            let all = |session: &mut Session| pieces.iter().try_for_each(|piece| work(session, piece));
            if self.run(|session| session.atomically(pieces.len(), all)).is_ok() {
                return vec![Ok(()); pieces.len()];
            }
        }
        pieces.iter().map(|piece| self.run(|session| work(session, piece))).collect()
    }

    /// For work so long that an outage should end before it does.
    pub fn note_answer(&self) {
        self.shared.note_answer();
    }

    pub fn name(&self) -> String {
        self.shared.database.name()
    }

    pub fn is_embedded(&self) -> bool {
        self.shared.database.is_embedded()
    }

    /// How a processor that uses it may be scheduled.
    pub fn concurrency(&self) -> Concurrency {
        if self.is_embedded() { Concurrency::Ordered } else { Concurrency::Waits }
    }

    pub fn close(&self) {
        self.closed.request();
        self.shared.stock.clear();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.close();
    }
}

type Work<'a, T> = dyn FnMut(&mut Session) -> Result<T, Failure> + 'a;

impl Shared {
    /// Until the pool is closed: makes the first connection, and from then on closes idle ones.
    fn tend(&self, closed: &Stop) {
        while !self.is_up.load(Relaxed) && self.persist(closed, &mut |_| Ok(())).is_err() {
            if !closed.sleep(GRACE) {
                return;
            }
        }
        while closed.sleep(GRACE) {
            self.stock.prune();
        }
    }

    fn persist<T>(&self, stop: &Stop, work: &mut Work<T>) -> Result<T, Failure> {
        loop {
            let turn = self.turns.read();
            let mut outcome = self.attempt(work);
            drop(turn);
            if let Err(Failure::Conflict(_)) = outcome {
                let _alone = self.turns.write();
                outcome = self.attempt(work);
            }
            match outcome {
                Err(Failure::Outage(cause) | Failure::Conflict(cause)) if !stop.requested() => {
                    self.pause(&cause, stop)
                }
                outcome => return outcome,
            }
        }
    }

    fn attempt<T>(&self, work: &mut Work<T>) -> Result<T, Failure> {
        let mut lease = self.stock.lease();
        // A server may have closed a connection while it was idle, which is no outage.
        let mut may_be_stale = lease.session.is_some() && !self.database.is_embedded();
        loop {
            let session = lease.session.take().map_or_else(|| self.connect(), Ok)?;
            let session = lease.session.insert(session);
            let outcome = work(session);
            let outcome = session.conclude(outcome);
            if !matches!(outcome, Err(Failure::Outage(_))) {
                drop(lease);
                if !matches!(outcome, Err(Failure::Conflict(_))) {
                    self.note_answer();
                }
                return outcome;
            }
            if !self.database.is_embedded() {
                lease.session = None;
            }
            if !std::mem::take(&mut may_be_stale) {
                return outcome;
            }
        }
    }

    fn connect(&self) -> Result<Session, Failure> {
        let mut connection = self.database.connect()?;
        let mut init = lock(&self.init);
        while !init.is_done() {
            init.run_next(&mut *connection)?;
            connection.refresh_status()?;
            if !connection.is_reusable() {
                drop(connection);
                connection = self.database.connect()?;
            }
        }
        Ok(Session::new(connection))
    }

    fn pause(&self, cause: &Error, stop: &Stop) {
        match self.reconnect.try_lock() {
            Ok(mut reconnect) => {
                self.is_up.store(false, Relaxed);
                reconnect.pause(cause, stop);
            }
            Err(_) => drop(lock(&self.reconnect)),
        }
    }

    fn note_answer(&self) {
        // It doesn't wait for a thread that pauses, which will try again and say so itself.
        if !self.is_up.load(Relaxed)
            && let Ok(mut reconnect) = self.reconnect.try_lock()
        {
            self.is_up.store(true, Relaxed);
            reconnect.succeeded();
        }
    }
}
