//! Runs queries for each message, which becomes the array of their rows.

use pipesmith_core::{Arena, Concurrency, Error, Message, Result, Site, Value, error, limits, packed};
use pipesmith_pipeline::{Batch, Processor};

use crate::Failure;
use crate::pool::Pool;
use crate::query::{Query, Statement};
use crate::session::Session;

pub struct Queries {
    pub pool: Pool,
    pub steps: Vec<Step>,
    pub site: Site,
}

pub struct Step {
    pub query: Query,
    pub keeps_rows: bool,
}

impl Queries {
    /// A later query sees the rows that an earlier one kept.
    fn run(&self, session: &mut Session, batch: &mut [Message], index: usize) -> Result<(), Failure> {
        session.atomically(self.steps.len(), |session| {
            self.steps.iter().try_for_each(|Step { query, keeps_rows }| {
                let Statement { sql, arguments } = query.statement(batch, index)?;
                if !keeps_rows {
                    return session.execute(&sql, &arguments);
                }
                let mut rows = Rows::default();
                session.connection.query(&sql, &arguments, &mut |row| rows.push(row))?;
                Ok(rows.write_to(&mut batch[index])?)
            })
        })
    }
}

impl Processor for Queries {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        // Every message's mappings see the batch as it came.
        let results = (0..batch.len()).map(|index| {
            let original = batch[index].clone();
            let outcome = self.pool.run(|session| {
                let outcome = self.run(session, &mut batch, index);
                let result = std::mem::replace(&mut batch[index], original.clone());
                outcome.map(|()| result)
            });
            outcome.unwrap_or_else(|failure| {
                let mut flagged = original;
                flagged.fail_at(failure.into_cause(), self.site);
                flagged
            })
        });
        out.push(results.collect());
    }

    fn concurrency(&self) -> Concurrency {
        self.steps.iter().map(|step| step.query.concurrency()).fold(self.pool.concurrency(), Ord::max)
    }

    fn close(&self) {
        self.pool.close();
    }
}

#[derive(Default)]
struct Rows {
    packed: Vec<Vec<u8>>,
    bytes: usize,
}

impl Rows {
    fn push(&mut self, row: Value) -> Result<()> {
        let mut bytes = Vec::new();
        packed::write(row, &mut bytes);
        self.bytes += bytes.len();
        self.packed.push(bytes);
        // Packed rows are of another size than their JSON, so this is only a bound on memory.
        if self.bytes > limits::max_working_bytes() { Err(too_many()) } else { Ok(()) }
    }

    fn write_to(&self, message: &mut Message) -> Result<()> {
        Arena::with(|arena| {
            let rows = Vec::from_iter(self.packed.iter().map(|row| packed::read(row, arena)));
            message.set_document(Value::Array(&rows))
        })?;
        if message.content().len() > limits::max_message_bytes() { Err(too_many()) } else { Ok(()) }
    }
}

fn too_many() -> Error {
    error!("the rows are larger than --max-message-bytes ({})", limits::max_message_bytes())
}
