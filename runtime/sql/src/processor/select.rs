//! The `sql_select` processor.

use pipesmith_bloblang::{Interpolation, Mapping};
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Processor;

use super::queries::{Queries, Step};
use crate::query::{Query, Select};

settings! {
    table: String,
    columns: Vec<String>,
    r#where: String,
    args_mapping: Option<Mapping>,
    prefix: String,
    suffix: String,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    let Settings { prefix, columns, table, r#where: condition, suffix, .. } = &settings;
    let select = Select { prefix, columns, table, condition, suffix, arguments: settings.args_mapping };
    let (sql, arguments) = select.build(settings.driver);
    let step = Step { query: Query { sql: Interpolation::constant(sql), arguments }, keeps_rows: true };
    Ok(Box::new(Queries { pool: settings.pool(site)?, steps: vec![step], site }))
}
