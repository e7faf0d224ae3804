//! The `sql_insert` processor.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor};

use crate::insert::{Insert, Inserter, Row};
use crate::pool::Pool;

settings! {
    table: String,
    columns: Vec<String>,
    args_mapping: Mapping,
    prefix: String,
    suffix: String,
    options: Vec<String>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let Settings { prefix, options, table, columns, suffix, .. } = &settings;
    let insert = Insert { prefix, options, table, columns, suffix, arguments: settings.args_mapping };
    Ok(Box::new(Inserting { pool: settings.pool(site)?, inserter: insert.build(settings.driver), site }))
}

struct Inserting {
    pool: Pool,
    inserter: Inserter,
    site: Site,
}

impl Inserting {
    fn insert<'m>(&self, batches: impl Iterator<Item = &'m mut [Message]>) {
        let with_rows = batches.map(|batch| (self.rows(batch), batch)).filter(|(rows, _)| !rows.is_empty());
        let (rows, batches): (Vec<_>, Vec<_>) = with_rows.unzip();
        let outcomes = self.pool.run_each(&rows, |session, rows| self.inserter.insert(session, rows));
        for (batch, outcome) in batches.into_iter().zip(outcomes) {
            if let Err(failure) = outcome {
                let cause = failure.into_cause();
                batch.iter_mut().for_each(|message| message.fail_at(cause.clone(), self.site));
            }
        }
    }

    /// Flags the messages that make no row.
    fn rows(&self, batch: &mut [Message]) -> Vec<Row> {
        let mut rows = Vec::with_capacity(batch.len());
        for index in 0..batch.len() {
            match self.inserter.row(batch, index) {
                Ok(row) => rows.push(row),
                Err(cause) => batch[index].fail_at(cause, self.site),
            }
        }
        rows
    }
}

impl Processor for Inserting {
    fn process(&self, mut batch: Batch, out: &mut Vec<Batch>) {
        self.insert(std::iter::once(&mut batch[..]));
        out.push(batch);
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        self.insert(messages.chunk_by_mut(|a, b| a.batch == b.batch));
    }

    fn concurrency(&self) -> Concurrency {
        self.pool.concurrency().max(self.inserter.concurrency())
    }

    fn close(&self) {
        self.pool.close();
    }
}
