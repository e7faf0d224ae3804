//! The SQL driver for MySQL and MariaDB, on the blocking connections of the `mysql` crate.

mod errors;
mod server;
mod transaction;
mod values;

use std::sync::Arc;

use mysql::prelude::{Protocol, Queryable};
use mysql::{Conn, QueryResult};
use pipesmith_core::{Arena, Result, error};
use pipesmith_sql::{Argument, Capacity, Connection, Database, EachRow, Failure, holds_several};

use crate::server::Server;
use crate::values::Conversions;

/// Room for what a packet holds beside its arguments.
const HEADER_BYTES: usize = 64;
/// Beyond one physical packet, each argument would be sent apart.
const MAX_STATEMENT_BYTES: usize = 15 << 20;

pub fn open(dsn: &str) -> Result<Box<dyn Database>> {
    Ok(Box::new(Server::new(dsn)?))
}

struct MySqlConnection {
    connection: Conn,
    conversions: Arc<Conversions>,
    multi_statements: bool,
    max_packet: usize,
    /// Whether a reply was left unread.
    is_abandoned: bool,
    may_be_in_transaction: bool,
}

impl Connection for MySqlConnection {
    fn query(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        self.check_size(sql.len().max(arguments.iter().map(Argument::size).sum()))?;
        self.may_be_in_transaction |= transaction::may_be_begun_by(sql);
        let Self { connection, conversions, is_abandoned, .. } = self;
        // The client always allows several statements in a text query. A prepared one can only be one.
        if arguments.is_empty() && (self.multi_statements || !holds_several(sql)) {
            return read(connection.query_iter(sql), conversions, is_abandoned, each);
        }
        let values = Vec::from_iter(arguments.iter().map(|argument| conversions.bound(argument)));
        read(connection.exec_iter(sql, values), conversions, is_abandoned, each)
    }

    /// By default the server drops a client that doesn't read for a minute. A year is the most it allows.
    fn stream(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        if let Err(outage @ Failure::Outage(_)) = self.script("SET SESSION net_write_timeout = 31536000") {
            return Err(outage);
        }
        self.query(sql, arguments, each)
    }

    fn script(&mut self, sql: &str) -> Result<(), Failure> {
        self.check_size(sql.len())?;
        self.may_be_in_transaction |= transaction::may_be_begun_by(sql);
        self.run(sql)
    }

    /// Its caller sees to the end of this transaction, so the server needn't be asked about it.
    fn begin(&mut self) -> Result<(), Failure> {
        self.run("BEGIN")
    }

    fn capacity(&self) -> Capacity {
        let bytes = self.max_packet.min(MAX_STATEMENT_BYTES).saturating_sub(HEADER_BYTES);
        Capacity { arguments: u16::MAX.into(), bytes }
    }

    fn refresh_status(&mut self) -> Result<(), Failure> {
        if self.may_be_in_transaction && !self.is_abandoned {
            self.may_be_in_transaction = transaction::is_open(&mut self.connection)?;
        }
        Ok(())
    }

    fn is_reusable(&self) -> bool {
        !self.is_abandoned && !self.may_be_in_transaction
    }
}

impl MySqlConnection {
    fn run(&mut self, sql: &str) -> Result<(), Failure> {
        read(self.connection.query_iter(sql), &self.conversions, &mut self.is_abandoned, &mut |_| Ok(()))
    }

    /// The server answers a larger packet by hanging up, which would pass for an outage.
    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes + HEADER_BYTES > self.max_packet {
            return Err(error!(
                "the statement takes {bytes} bytes, and max_allowed_packet is {}",
                self.max_packet
            ));
        }
        Ok(())
    }
}

/// Gives the rows of the first result that has columns, and reads every later one for its error.
fn read<P: Protocol>(
    result: mysql::Result<QueryResult<'_, '_, '_, P>>,
    conversions: &Conversions,
    is_abandoned: &mut bool,
    each: &mut EachRow,
) -> Result<(), Failure> {
    let mut result = result.map_err(errors::failure)?;
    let (mut names, mut has_given_rows) = (None, false);
    loop {
        let is_wanted = !has_given_rows && !result.columns().as_ref().is_empty();
        has_given_rows |= is_wanted;
        let Some(mut set) = result.iter() else { return Ok(()) };
        let outcome = set.try_for_each(|row| {
            let row = row.map_err(errors::failure)?;
            if is_wanted {
                let names = names.get_or_insert_with(|| conversions.names(row.columns_ref()));
                Arena::with(|arena| each(conversions.object(names, &row, arena)))?;
            }
            Ok(())
        });
        if outcome.is_err() {
            // Dropping them would read all the remaining rows.
            *is_abandoned = true;
            std::mem::forget(set);
            std::mem::forget(result);
            return outcome;
        }
    }
}
