//! The `sql_insert` output.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Message, Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::{Output, chunk};

use super::{Writes, output};
use crate::Failure;
use crate::insert::{Insert, Inserter, Row};
use crate::session::Session;

settings! {
    table: String,
    columns: Vec<String>,
    args_mapping: Mapping,
    prefix: String,
    suffix: String,
    options: Vec<String>,
    max_in_flight: usize,
    batching: Policy,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    let Settings { prefix, options, table, columns, suffix, .. } = &settings;
    let insert = Insert { prefix, options, table, columns, suffix, arguments: settings.args_mapping };
    output(settings.pool(site)?, insert.build(settings.driver), settings.max_in_flight, settings.batching)
}

impl Writes for Inserter {
    type Write = Vec<Row>;

    fn prepare<'m>(&self, messages: &'m [Message]) -> Vec<(&'m [Message], Result<Vec<Row>>)> {
        let rows = |batch: &[Message]| (0..batch.len()).map(|index| self.row(batch, index)).collect();
        chunk::batches(messages).map(|batch| (batch, rows(batch))).collect()
    }

    fn perform(&self, session: &mut Session, rows: &Vec<Row>) -> Result<(), Failure> {
        self.insert(session, rows)
    }
}
