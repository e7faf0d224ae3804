//! `decompress`.

use pipesmith_compress::{Algorithm, decompress};
use pipesmith_core::{Result, Site};
use pipesmith_pipeline::Processor;
use pipesmith_processors::per_message;

pub struct Settings {
    pub algorithm: Algorithm,
}

pub fn build(Settings { algorithm }: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(per_message(move |message| {
        decompress(algorithm, message.content()).map(|data| message.set_content(data))
    }))
}
