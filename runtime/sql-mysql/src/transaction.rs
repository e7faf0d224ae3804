//! Whether a query has left a transaction open. Each reply says so, but the client keeps that to itself.

use mysql::prelude::Queryable;
use mysql::{Conn, Error};
use pipesmith_sql::{Failure, holds_several};

use crate::errors;

/// Neither these statements nor the functions and triggers that they run can begin a transaction.
const PLAIN: [&str; 6] = ["SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH"];

/// What a savepoint gets in an XA transaction that has ended, and is not yet committed.
const XA_STATE: u16 = 1399;

/// False for the usual statements, which spares them a round trip.
pub fn may_be_begun_by(sql: &str) -> bool {
    let verb = sql.split_ascii_whitespace().next().unwrap_or_default();
    let is_plain = PLAIN.iter().any(|plain| plain.eq_ignore_ascii_case(verb));
    // With more words, these two may chain another transaction.
    !matches!(sql, "COMMIT" | "ROLLBACK") && (!is_plain || holds_several(sql))
}

/// A savepoint outlasts its statement only in a transaction, or with `autocommit` off, which is as bad.
/// Unlike `@@in_transaction`, this works on MySQL as well as MariaDB.
pub fn is_open(connection: &mut Conn) -> Result<bool, Failure> {
    let Err(cause) = ["SAVEPOINT pipesmith", "RELEASE SAVEPOINT pipesmith"]
        .iter()
        .try_for_each(|sql| connection.query_drop(sql))
    else {
        return Ok(true);
    };
    let is_in_xa = matches!(&cause, Error::MySqlError(cause) if cause.code == XA_STATE);
    match errors::failure(cause) {
        outage @ Failure::Outage(_) => Err(outage),
        _ => Ok(is_in_xa),
    }
}
