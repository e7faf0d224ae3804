//! The `sql_raw` output.

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Message, Result, Site};
use pipesmith_io::batching::Policy;
use pipesmith_pipeline::{Output, chunk};

use super::{Writes, output};
use crate::Failure;
use crate::query::{Query, Statement};
use crate::session::Session;

settings! {
    query: Option<Interpolation>,
    args_mapping: Option<Mapping>,
    queries: Vec<Item>,
    max_in_flight: usize,
    batching: Policy,
}

pub struct Item {
    pub query: Interpolation,
    pub args_mapping: Option<Mapping>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Output>> {
    let pool = settings.pool(site)?;
    let Settings { query, args_mapping, queries, max_in_flight, batching, .. } = settings;
    let items = query.map(|query| Item { query, args_mapping }).into_iter().chain(queries);
    let queries = Vec::from_iter(items.map(|item| Query { sql: item.query, arguments: item.args_mapping }));
    output(pool, queries, max_in_flight, batching)
}

impl Writes for Vec<Query> {
    type Write = Vec<Statement>;

    fn prepare<'m>(&self, messages: &'m [Message]) -> Vec<(&'m [Message], Result<Vec<Statement>>)> {
        let writes = chunk::positions(messages).map(|(batch, index)| {
            (&batch[index..=index], self.iter().map(|query| query.statement(batch, index)).collect())
        });
        writes.collect()
    }

    fn perform(&self, session: &mut Session, statements: &Vec<Statement>) -> Result<(), Failure> {
        session.atomically(statements.len(), |session| {
            statements.iter().try_for_each(|Statement { sql, arguments }| session.execute(sql, arguments))
        })
    }
}
