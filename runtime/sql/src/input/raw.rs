//! The `sql_raw` input.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Input;

use super::Reader;

settings! {
    query: String,
    args_mapping: Option<Mapping>,
    auto_replay_nacks: bool,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Input>> {
    let pool = settings.pool(site)?;
    let Settings { query: sql, args_mapping: arguments, auto_replay_nacks, .. } = settings;
    Ok(Box::new(Reader { pool, sql, arguments, auto_replay_nacks }))
}
