//! `compress`.

use pipesmith_compress::{Algorithm, compress};
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;

pub struct Settings {
    pub algorithm: Algorithm,
    pub level: i64,
}

pub fn build(Settings { algorithm, level }: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(per_message(move |message| {
        compress(algorithm, level, message.content()).map(|data| message.set_content(data))
    }))
}
