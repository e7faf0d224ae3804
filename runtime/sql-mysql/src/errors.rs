//! What the client's and the server's errors mean.

use mysql::{DriverError, Error, MySqlError};
use pipesmith_core::error;
use pipesmith_sql::Failure;

/// The server is short of something, locked, read-only or going away, whatever the statement.
const OUTAGES: &[u16] = &[
    1021, // disk full
    1037, // out of memory
    1040, // too many connections
    1041, // out of resources
    1114, // table full
    1203, // too many connections for the user
    1205, // lock wait timeout
    1226, // the user's limit is reached
    1290, // read-only option
    1317, // interrupted
    1461, // too many prepared statements
    1792, // read-only transaction
    1836, // read-only mode
    1927, // MariaDB: connection killed
    4031, // MySQL: closed while idle
];

/// Faults of a statement or its values that have no SQLSTATE to tell them by.
const MISTAKES: &[u16] = &[
    1064, // syntax
    1136, // the count of columns
    1210, // wrong arguments
    1265, // data truncated
    1364, // no default value
    1366, // incorrect value
    3819, // MySQL: check constraint
];

/// A row that another row must come before, or go before.
const FOREIGN_KEYS: &[u16] = &[1216, 1217, 1451, 1452];

pub fn failure(cause: Error) -> Failure {
    let kind = match &cause {
        Error::MySqlError(MySqlError { code, state, .. }) => match state.get(..2) {
            class if OUTAGES.contains(code) || class == Some("08") => Failure::Outage,
            _ if state == "40001" => Failure::Conflict,
            _ if FOREIGN_KEYS.contains(code) => Failure::Refused,
            class if MISTAKES.contains(code) || matches!(class, Some("22" | "23")) => Failure::Unfit,
            _ => Failure::Refused,
        },
        Error::DriverError(
            DriverError::MismatchedStmtParams(..) | DriverError::Params(_) | DriverError::MixedParams,
        ) => Failure::Unfit,
        _ => Failure::Outage,
    };
    kind(described(cause))
}

/// Without the names of the client's types.
pub fn described(cause: Error) -> pipesmith_core::Error {
    match cause {
        Error::MySqlError(cause) => error!("{cause}"),
        Error::IoError(cause) => error!("{cause}"),
        Error::CodecError(cause) => error!("{cause}"),
        Error::TlsError(cause) => error!("{cause}"),
        Error::DriverError(DriverError::CouldNotConnect(Some((_, cause, _)))) => error!("{cause}"),
        Error::DriverError(DriverError::TlsNotSupported) => error!("the server has no TLS"),
        Error::DriverError(cause) => error!("{cause}"),
        other => error!("{other}"),
    }
}
