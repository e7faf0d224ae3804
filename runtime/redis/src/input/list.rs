//! The `redis_list` input. Redis forgets an element as it is popped, so what a run leaves is pushed back.

use std::sync::Arc;
use std::time::Duration;

use pipesmith_connector::Fault;
use pipesmith_connector::subscriber::{self, Delivery, Fate, PATIENCE, Subscriber};
use pipesmith_core::{Bytes, Message, Result, Site};
use pipesmith_pipeline::{Input, Monitor};

use super::blocking_time;
use crate::connection::{Connection, described, fault};
use crate::server::Server;

const MAX_POPPED_AT_ONCE: usize = 64;

settings! {
    key: String,
    auto_replay_nacks: bool,
    max_in_flight: usize,
    timeout: Duration,
    command: Pop,
}

pipesmith_core::choices! {
    pub enum Pop { Left = "blpop", Right = "brpop" }
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Input>> {
    let server = settings.server()?;
    let replays = settings.auto_replay_nacks;
    let reader = Reader { server, settings, popped: 0, pops_many: true, flight: Arc::default() };
    Ok(subscriber::input(reader.server.name.clone(), reader, replays))
}

struct Reader {
    server: Server,
    settings: Settings,
    popped: u64,
    /// Redis before 6.2 pops one element at a time.
    pops_many: bool,
    flight: Arc<Monitor<Flight>>,
}

#[derive(Default)]
struct Flight {
    unsettled: usize,
    /// Each with its number in the order of popping.
    left: Vec<(u64, Bytes)>,
}

impl Subscriber for Reader {
    type Connection = Connection;

    fn connect(&mut self) -> Result<Connection, Fault> {
        self.server.connect().map_err(Fault::Down)
    }

    fn read(&mut self, connection: &mut Connection) -> Result<Option<Delivery>, Fault> {
        let elements = match self.room() {
            0 => return Ok(None),
            room => self.pop(connection, room)?,
        };
        let numbered = (self.popped..).zip(elements.iter().cloned());
        let messages = numbered.map(|(number, element)| (Message::new(element.clone()), (number, element)));
        self.popped += elements.len() as u64;
        self.flight.lock().unsettled += elements.len();
        let monitor = Arc::clone(&self.flight);
        Ok(Delivery::new(messages, move |fates| {
            let mut flight = monitor.lock();
            flight.unsettled -= fates.len();
            flight
                .left
                .extend(fates.into_iter().filter(|(_, fate)| *fate == Fate::Left).map(|(left, _)| left));
            monitor.notify();
        }))
    }

    fn close(&mut self, connection: Option<Connection>) -> Result<()> {
        let mut left = std::mem::take(&mut self.flight.lock().left);
        if left.is_empty() {
            return Ok(());
        }
        left.sort();
        let mut push = redis::cmd(if self.settings.command == Pop::Left { "lpush" } else { "rpush" });
        push.arg(&self.settings.key).arg(Vec::from_iter(left.iter().rev().map(|(_, element)| &element[..])));
        let connection = connection.map_or_else(|| self.server.connect(), Ok);
        connection.and_then(|mut connection| connection.query(&push).map_err(described)).map_err(|cause| {
            cause.context(format_args!(
                "{} unwritten elements can't be put back in {}",
                left.len(),
                self.settings.key
            ))
        })
    }
}

impl Reader {
    /// How many elements may be popped now. It waits a moment if none may.
    fn room(&self) -> usize {
        let limit = Some(self.settings.max_in_flight).filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let mut flight = self.flight.lock();
        if flight.unsettled >= limit {
            flight = self.flight.wait(flight, PATIENCE);
        }
        limit.saturating_sub(flight.unsettled).min(MAX_POPPED_AT_ONCE)
    }

    /// Waits for one element, and takes what else is there.
    fn pop(&mut self, connection: &mut Connection, room: usize) -> Result<Vec<Bytes>, Fault> {
        let Settings { key, timeout, command, .. } = &self.settings;
        let seconds = blocking_time(*timeout).as_secs_f64().to_string();
        let first: Option<((), Vec<u8>)> =
            connection.query(redis::cmd(command.as_str()).arg(key).arg(seconds)).map_err(fault)?;
        let Some(((), first)) = first else { return Ok(Vec::new()) };
        let mut elements = vec![first];
        if self.pops_many && room > 1 {
            let at_once = if *command == Pop::Left { "lpop" } else { "rpop" };
            match connection.query::<Vec<Vec<u8>>>(redis::cmd(at_once).arg(key).arg(room - 1)) {
                Ok(more) => elements.extend(more),
                // The first must not be lost. A broken connection shows at the next read.
                Err(cause) => self.pops_many = !matches!(cause.code(), Some("ERR" | "NOPERM")),
            }
        }
        Ok(elements.into_iter().map(Bytes::from).collect())
    }
}
