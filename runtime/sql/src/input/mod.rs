//! The inputs, which run one query, make a message of each row and end.

pub mod raw;
pub mod select;

use pipesmith_bloblang::Mapping;
use pipesmith_connector::MAX_CHUNK_BYTES;
use pipesmith_core::{Message, Result, Value, bail, limits};
use pipesmith_host::log_warn;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Context, Input, Sink, chunk};

use crate::argument;
use crate::pool::Pool;

struct Reader {
    pool: Pool,
    sql: String,
    arguments: Option<Mapping>,
    auto_replay_nacks: bool,
}

impl Input for Reader {
    fn run(&mut self, to: &Sink, context: &Context) -> Result<()> {
        let (pool, to) = (&self.pool, replaying(to, self.auto_replay_nacks));
        let arguments = argument::of_nothing(self.arguments.as_ref())?;
        let mut rows = Rows { pool, to, context, messages: Vec::new(), bytes: 0, sent: 0 };
        let outcome = pool.run_until(context.stop(), |session| {
            rows.start_over();
            session.connection.stream(&self.sql, &arguments, &mut |row| rows.push(row))
        });
        if context.stop().requested() {
            return Ok(());
        }
        rows.send();
        outcome.map_err(|failure| failure.into_cause().context(pool.name()))
    }

    fn close(&mut self) -> Result<()> {
        self.pool.close();
        Ok(())
    }
}

struct Rows<'a> {
    pool: &'a Pool,
    to: Sink,
    context: &'a Context,
    messages: Vec<Message>,
    bytes: usize,
    sent: usize,
}

impl Rows<'_> {
    /// A query has no position to go on from.
    fn start_over(&mut self) {
        if self.sent > 0 {
            log_warn!("{} was lost after {} rows, so they are read again", self.pool.name(), self.sent);
        }
        (self.messages, self.bytes, self.sent) = (Vec::new(), 0, 0);
    }

    fn push(&mut self, row: Value) -> Result<()> {
        if self.context.stop().requested() {
            bail!("a stop was requested");
        }
        let (mut message, limit) = (Message::default(), limits::max_message_bytes());
        message.set_document(row)?;
        if message.content().len() > limit {
            bail!("a row is larger than --max-message-bytes ({limit})");
        }
        self.bytes += message.content().len();
        chunk::push_batch(&mut self.messages, [message]);
        if self.messages.len() == chunk::MAX_MESSAGES || self.bytes >= MAX_CHUNK_BYTES {
            self.send();
        }
        Ok(())
    }

    fn send(&mut self) {
        if !self.messages.is_empty() {
            self.pool.note_answer();
            (self.sent, self.bytes) = (self.sent + self.messages.len(), 0);
            self.context.send(&*self.to, std::mem::take(&mut self.messages));
        }
    }
}
