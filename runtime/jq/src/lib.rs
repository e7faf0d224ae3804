//! `jq`: transforms each message with a jq query. jaq runs it, with gojq's habits as far as they differ.

mod budget;
mod convert;
mod natives;
mod query;
#[cfg(test)]
mod tests;
mod value;

use pipesmith_core::json::{self, Style};
use pipesmith_core::{Arena, Message, Result, Site, Value};
use pipesmith_pipeline::{Batch, Processor};
use pipesmith_processors::InPlace;
use query::Query;

pub struct Settings {
    pub query: String,
    pub raw: bool,
    pub output_raw: bool,
}

pub fn build(Settings { query, raw, output_raw }: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Jq { query: Query::compile(&query)?, raw, output_raw }.boxed())
}

struct Jq {
    query: Query,
    raw: bool,
    output_raw: bool,
}

impl Jq {
    /// False if the query gave no result.
    fn transform(&self, message: &mut Message, arena: &Arena) -> Result<bool> {
        let input = if self.raw { Value::String(message.content()) } else { message.document(arena)? };
        let metadata = Value::Object(message.metadata.entries(arena));
        let results = budget::within(message.content().len(), || self.query.run(input, metadata, arena))?;
        match results {
            [] => return Ok(false),
            _ if self.output_raw => message.set_content(unquoted(results)?),
            [result] => message.set_document(*result)?,
            _ => message.set_document(Value::Array(results))?,
        }
        Ok(true)
    }
}

fn unquoted(results: &[Value]) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    for &result in results {
        match result {
            Value::String(text) => content.extend_from_slice(text),
            _ => json::write_styled(result, Style { escape_html: true, indent: None }, &mut content)?,
        }
    }
    Ok(content)
}

impl InPlace for Jq {
    fn apply(&self, batch: &mut Batch) {
        batch.retain_mut(|message| {
            Arena::with(|arena| self.transform(message, arena)).unwrap_or_else(|error| {
                message.fail(error);
                true
            })
        });
    }
}
