//! The outputs, each of which makes one command of a message.

pub mod list;
pub mod pubsub;
pub mod streams;

use pipesmith_bloblang::Interpolation;
use pipesmith_connector::Fault;
use pipesmith_connector::publisher::{self, Pending, Publisher};
use pipesmith_core::{Message, Result};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;
use redis::Cmd;

use crate::connection::Connection;
use crate::server::Server;

type Arguments = Box<dyn Fn(&mut Cmd, &Message) -> Result<()> + Send>;

struct Writer {
    server: Server,
    command: &'static str,
    /// The first argument, and the field that gives it.
    target: (&'static str, Interpolation),
    /// Adds the others.
    arguments: Arguments,
}

impl Writer {
    fn output(self, max_in_flight: usize, batching: Policy) -> Result<Box<dyn Output>> {
        let output = publisher::output(self.server.name.clone(), self, max_in_flight);
        Ok(Box::new(batching.before(output.into())?))
    }
}

fn content(command: &mut Cmd, message: &Message) -> Result<()> {
    command.arg(&message.content()[..]);
    Ok(())
}

impl Publisher for Writer {
    type Connection = Connection;
    type Item = Cmd;

    fn prepare(&self, batch: &[Message], index: usize) -> Result<Cmd> {
        let mut command = redis::cmd(self.command);
        let (field, target) = &self.target;
        command.arg(target.bytes(batch, index).map_err(|cause| cause.context(field))?);
        (self.arguments)(&mut command, &batch[index])?;
        Ok(command)
    }

    fn connect(&mut self) -> Result<Connection, Fault> {
        self.server.connect().map_err(Fault::Down)
    }

    fn publish(&self, connection: &mut Connection, window: &mut [Pending<Cmd>]) -> Result<()> {
        connection.pipeline(window.iter_mut().map(|pending| (&pending.item, &mut pending.answer)))
    }
}
