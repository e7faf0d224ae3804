//! `json_schema`: flags messages that don't fit a JSON Schema, and leaves their bytes alone.

use pipesmith_core::{Arena, Result, Site};
use pipesmith_json_schema::Schema;
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;

pub struct Settings {
    /// The compiler has put the text of `schema_path` here.
    pub schema: Option<String>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    let schema = Schema::prepare(settings.schema.unwrap_or_default().as_bytes())?;
    Ok(per_message(move |message| Arena::with(|arena| schema.validate(message.document(arena)?))))
}
