//! The SQL driver for PostgreSQL.
//!
//! It speaks through `postgres-protocol`, the layer under the `postgres` crate. That client takes rows only
//! in binary, where each type needs a decoder; as text, any type can be read, an extension's included.

mod server;
mod values;
mod wire;

use std::ops::Range;

use fallible_iterator::FallibleIterator;
use pipesmith_core::{Arena, Entry, Result, Value, error};
use pipesmith_sql::{Argument, Capacity, Connection, Database, EachRow, Failure};
use postgres_protocol::Oid;
use postgres_protocol::message::backend::{DataRowBody, Message};
use postgres_protocol::message::frontend::{self, BindError};

use crate::server::Server;
use crate::wire::{Wire, outage, refusal};

/// The server hangs up on a message of 1 GiB, which would pass for an outage.
const MAX_MESSAGE_BYTES: usize = 1_000_000_000;
const MAX_STATEMENT_BYTES: usize = 64 << 20;
const IDLE: u8 = b'I';

pub fn open(dsn: &str) -> Result<Box<dyn Database>> {
    Ok(Box::new(Server::new(dsn)?))
}

struct PostgresConnection {
    wire: Wire,
    /// Whether every reply has been read, and no transaction is left open.
    is_idle: bool,
}

impl Connection for PostgresConnection {
    /// Statements have no names, so they work through a pooler and after a table has changed.
    fn query(&mut self, sql: &str, arguments: &[Argument], each: &mut EachRow) -> Result<(), Failure> {
        if sql.len() + arguments.iter().map(Argument::size).sum::<usize>() > MAX_MESSAGE_BYTES {
            return Err(error!("the statement is larger than the 1 GB that PostgreSQL takes").into());
        }
        if arguments.is_empty() {
            self.wire.send(|out| frontend::query(sql, out))?;
        } else {
            let needs_types = arguments.iter().any(values::differs_as_bytea);
            let types = if needs_types { self.parameter_types(sql)? } else { Vec::new() };
            self.send_execution(sql, arguments, &types)?;
        }
        let (mut columns, mut results) = (Vec::new(), 0);
        self.read_replies(|reply| match reply {
            Message::RowDescription(body) => {
                results += 1;
                let described = body.fields().map(|field| Ok((field.name().to_owned(), field.type_oid())));
                columns = described.collect().map_err(outage)?;
                Ok(())
            }
            Message::DataRow(row) if results == 1 => give_row(&row, &columns, each),
            _ => Ok(()),
        })
    }

    fn capacity(&self) -> Capacity {
        Capacity { arguments: u16::MAX.into(), bytes: MAX_STATEMENT_BYTES }
    }

    fn is_reusable(&self) -> bool {
        self.is_idle
    }
}

impl PostgresConnection {
    fn parameter_types(&mut self, sql: &str) -> Result<Vec<Oid>, Failure> {
        self.wire.send(|out| {
            frontend::parse("", sql, [], out)?;
            frontend::describe(b'S', "", out)?;
            frontend::sync(out);
            Ok(())
        })?;
        let mut types = Vec::new();
        self.read_replies(|reply| {
            if let Message::ParameterDescription(body) = reply {
                types = body.parameters().collect().map_err(outage)?;
            }
            Ok(())
        })?;
        Ok(types)
    }

    /// Arguments go as text, for the server to read as the type it expects, and to a `bytea` as they are.
    fn send_execution(&mut self, sql: &str, arguments: &[Argument], types: &[Oid]) -> Result<(), Failure> {
        let formats = (0..arguments.len()).map(|index| i16::from(types.get(index) == Some(&values::BYTEA)));
        self.wire.send(|out| {
            frontend::parse("", sql, [], out)?;
            let write = |argument, out: &mut _| Ok(values::write(argument, out));
            frontend::bind("", "", formats, arguments, write, [], out).map_err(|cause| match cause {
                BindError::Conversion(cause) => std::io::Error::other(cause),
                BindError::Serialization(cause) => cause,
            })?;
            frontend::describe(b'P', "", out)?;
            frontend::execute("", 0, out)?;
            frontend::sync(out);
            Ok(())
        })
    }

    /// Reads until the server is ready again, which is also when it has committed.
    fn read_replies(&mut self, mut take: impl FnMut(Message) -> Result<(), Failure>) -> Result<(), Failure> {
        let mut outcome = Ok(());
        self.is_idle = false;
        loop {
            match self.wire.receive()? {
                Message::ReadyForQuery(body) => {
                    self.is_idle = body.status() == IDLE;
                    return outcome;
                }
                Message::ErrorResponse(body) => match refusal(&body) {
                    outage @ Failure::Outage(_) => return Err(outage),
                    failure => outcome = outcome.and(Err(failure)),
                },
                Message::CopyInResponse(_) | Message::CopyOutResponse(_) => {
                    return Err(error!("COPY from or to the client is not supported").into());
                }
                reply => take(reply)?,
            }
        }
    }
}

fn give_row(row: &DataRowBody, columns: &[(String, Oid)], each: &mut EachRow) -> Result<(), Failure> {
    let ranges: Vec<Option<Range<usize>>> = row.ranges().collect().map_err(outage)?;
    Ok(Arena::with(|arena| {
        let entries = columns.iter().zip(ranges).map(|((name, ty), range)| {
            let value = range.map_or(Value::Null, |range| values::read(&row.buffer()[range], *ty, arena));
            Entry::new(name.as_bytes(), value)
        });
        each(arena.object(entries))
    })?)
}
