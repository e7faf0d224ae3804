//! What a driver provides.

use pipesmith_core::{Error, Result, Value, bail};
use pipesmith_dsn::Driver;

use crate::Argument;

/// Reads a DSN, without connecting.
pub type Open = fn(&str) -> Result<Box<dyn Database>>;

/// The drivers that a component may use: one, unless a variable names it.
pub type Linked = &'static [(Driver, Open)];

/// Takes a row, as an object. An error abandons the rest, and comes back as [`Failure::Unfit`].
pub type EachRow<'a> = dyn FnMut(Value) -> Result<()> + 'a;

pub trait Database: Send + Sync {
    /// For logs, so it holds no secret.
    fn name(&self) -> String;

    /// Any failure but an outage ends the start.
    fn connect(&self) -> Result<Box<dyn Connection>, Failure>;

    /// Whether it runs in this process, one write at a time.
    fn is_embedded(&self) -> bool {
        false
    }
}

pub trait Connection: Send {
    fn query(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure>;

    /// As [`Self::query`], for a reader that may pause for any time between rows.
    fn stream(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        self.query(sql, arguments, each)
    }

    /// Runs any number of statements that take no arguments.
    fn script(&mut self, sql: &str) -> Result<(), Failure> {
        self.query(sql, &[], &mut |_| Ok(()))
    }

    fn begin(&mut self) -> Result<(), Failure> {
        self.script("BEGIN")
    }

    fn roll_back(&mut self) -> Result<(), Failure> {
        self.script("ROLLBACK")
    }

    fn capacity(&self) -> Capacity;

    /// Comes before [`Self::is_reusable`], for a driver that must ask whether a transaction is open.
    fn refresh_status(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Whether it is fit for other work, now that its last user is done.
    fn is_reusable(&self) -> bool;
}

/// What one statement may take.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub arguments: usize,
    /// Of the SQL and of each [`Argument::size`].
    pub bytes: usize,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The database is down, full or locked, whatever the statement. It is tried again on a new connection.
    Outage(Error),
    /// It lost a deadlock or the like to another transaction, and is tried again.
    Conflict(Error),
    /// It may work once the database has changed: a table or a parent row is missing, say.
    Refused(Error),
    /// It can never work.
    Unfit(Error),
}

impl From<Error> for Failure {
    fn from(cause: Error) -> Self {
        Self::Unfit(cause)
    }
}

impl Failure {
    pub fn into_cause(self) -> Error {
        let (Self::Outage(cause) | Self::Conflict(cause) | Self::Refused(cause) | Self::Unfit(cause)) = self;
        cause
    }
}

pub fn open(driver: Driver, linked: Linked, dsn: &str) -> Result<Box<dyn Database>> {
    let Some((_, open)) = linked.iter().find(|(name, _)| *name == driver) else {
        bail!("the {driver} driver is not linked");
    };
    open(dsn).map_err(|cause| cause.context(format_args!("cannot use the {driver} `dsn`")))
}

/// JSON has no NaN or infinity, so those are text.
pub fn float(float: f64) -> Value<'static> {
    match float {
        f64::INFINITY => Value::str("Infinity"),
        f64::NEG_INFINITY => Value::str("-Infinity"),
        _ if float.is_nan() => Value::str("NaN"),
        _ => Value::Float(float),
    }
}

/// False for what is certainly one statement.
pub fn holds_several(sql: &str) -> bool {
    sql.trim_end().trim_end_matches(';').contains(';')
}
