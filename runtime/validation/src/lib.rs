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

#[cfg(test)]
mod tests {
    use pipesmith_core::Message;

    use super::*;

    #[test]
    fn what_is_unfit_or_not_json_is_flagged() {
        let mut messages = Vec::from([r#"{ "id": 1 }"#, "{}", "text"].map(Message::new));
        let schema = Some(r#"{"required": ["id"]}"#.to_owned());
        build(Settings { schema }, Site::default()).unwrap().process_chunk(&mut messages);
        assert_eq!(
            messages.iter().map(|message| message.failure().is_some()).collect::<Vec<_>>(),
            [false, true, true]
        );
        assert_eq!(messages[0].content(), r#"{ "id": 1 }"#);
    }
}
