//! The `sql_select` input.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Input;

use super::Reader;
use crate::query::Select;

settings! {
    table: String,
    columns: Vec<String>,
    r#where: String,
    args_mapping: Option<Mapping>,
    prefix: String,
    suffix: String,
    auto_replay_nacks: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    let Settings { prefix, columns, table, r#where: condition, suffix, .. } = &settings;
    let select = Select { prefix, columns, table, condition, suffix, arguments: settings.args_mapping };
    let pool = settings.pool(site)?;
    let (sql, arguments) = select.build(settings.driver);
    Ok(Box::new(Reader { pool, sql, arguments, auto_replay_nacks: settings.auto_replay_nacks }))
}
