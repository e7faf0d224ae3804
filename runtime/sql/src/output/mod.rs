//! The outputs.

pub mod insert;
pub mod raw;

use pipesmith_connector::{Refused, Writer};
use pipesmith_core::{Message, Result};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::Output;

use crate::Failure;
use crate::pool::Pool;
use crate::session::Session;

/// How an output turns messages into writes.
trait Writes: Send + Sync + 'static {
    type Write;

    /// Each write with its messages, which succeed or fail together.
    fn prepare<'m>(&self, messages: &'m [Message]) -> Vec<(&'m [Message], Result<Self::Write>)>;

    fn perform(&self, session: &mut Session, write: &Self::Write) -> Result<(), Failure>;
}

struct SqlWriter<W> {
    pool: Pool,
    writes: W,
}

fn output(
    pool: Pool,
    writes: impl Writes,
    max_in_flight: usize,
    batching: Policy,
) -> Result<Box<dyn Output>> {
    let max_in_flight = if pool.is_embedded() { 1 } else { max_in_flight };
    let output = pipesmith_connector::output(SqlWriter { pool, writes }, max_in_flight);
    Ok(Box::new(batching.before(output.into())?))
}

impl<W: Writes> Writer for SqlWriter<W> {
    fn write(&self, messages: &[Message], refused: &Refused) {
        let mut ready = Vec::new();
        for (messages, write) in self.writes.prepare(messages) {
            match write {
                Ok(write) => ready.push((messages, write)),
                Err(cause) => refused.for_good(messages, &cause),
            }
        }
        let outcomes = self.pool.run_each(&ready, |session, (_, write)| self.writes.perform(session, write));
        for ((messages, _), outcome) in ready.iter().zip(outcomes) {
            match outcome {
                Ok(()) => {}
                Err(Failure::Unfit(cause)) => refused.for_good(messages, &cause.context(self.pool.name())),
                Err(failure) => refused.for_now(messages, &failure.into_cause().context(self.pool.name())),
            }
        }
    }

    fn writes_by_batch(&self) -> bool {
        !self.pool.is_embedded()
    }

    fn close(&self) -> Result<()> {
        self.pool.close();
        Ok(())
    }
}
