//! A connection in use, and its transaction.

use std::time::Instant;

use pipesmith_core::error;

use crate::{Argument, Connection, Failure};

pub struct Session {
    pub connection: Box<dyn Connection>,
    pub opened: Instant,
    /// It stays set if a transaction could not be ended.
    in_transaction: bool,
}

impl Session {
    pub fn new(connection: Box<dyn Connection>) -> Self {
        Self { connection, opened: Instant::now(), in_transaction: false }
    }

    pub fn execute(&mut self, sql: &str, arguments: &[Argument]) -> Result<(), Failure> {
        self.connection.query(sql, arguments, &mut |_| Ok(()))
    }

    /// Makes one transaction of work that has several statements, unless it is part of one already.
    pub fn atomically<T>(
        &mut self,
        statements: usize,
        work: impl FnOnce(&mut Self) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if statements < 2 || self.in_transaction {
            return work(self);
        }
        self.connection.begin()?;
        self.in_transaction = true;
        let outcome = work(self).and_then(|done| self.connection.script("COMMIT").map(|()| done));
        self.in_transaction = match outcome {
            Ok(_) => false,
            Err(Failure::Outage(_)) => true,
            Err(_) => self.connection.roll_back().is_err(),
        };
        outcome
    }

    /// Fails work that began a transaction and didn't end it, since closing the connection will undo that.
    pub fn conclude<T>(&mut self, outcome: Result<T, Failure>) -> Result<T, Failure> {
        if matches!(outcome, Err(Failure::Outage(_))) {
            return outcome;
        }
        self.connection.refresh_status()?;
        let done = outcome?;
        if self.is_reusable() { Ok(done) } else { Err(error!("the query left a transaction open").into()) }
    }

    pub fn is_reusable(&self) -> bool {
        !self.in_transaction && self.connection.is_reusable()
    }
}
