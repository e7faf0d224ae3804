//! The `sql_raw` processor.

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Processor;

use super::queries::{Queries, Step};
use crate::query::Query;

settings! {
    query: Option<Interpolation>,
    args_mapping: Option<Mapping>,
    exec_only: Option<bool>,
    queries: Vec<Item>,
}

pub struct Item {
    pub query: Interpolation,
    pub args_mapping: Option<Mapping>,
    pub exec_only: Option<bool>,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let pool = settings.pool(site)?;
    let Settings { query, args_mapping, exec_only, queries, .. } = settings;
    let count = usize::from(query.is_some()) + queries.len();
    let items = query.map(|query| Item { query, args_mapping, exec_only }).into_iter().chain(queries);
    let steps = (1..).zip(items).map(|(place, item)| Step {
        query: Query { sql: item.query, arguments: item.args_mapping },
        // By default only the last query keeps its rows.
        keeps_rows: !item.exec_only.unwrap_or(place < count),
    });
    Ok(Box::new(Queries { pool, steps: steps.collect(), site }))
}
