//! `insert_part`: adds a message to each batch.

use pipesmith_bloblang::Interpolation;
use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Processor};

use crate::InPlace;

pub struct Settings {
    pub index: i64,
    pub content: Interpolation,
}

pub fn build(settings: Settings, site: Site) -> Result<Box<dyn Processor>> {
    Ok(InsertPart { settings, site }.boxed())
}

struct InsertPart {
    settings: Settings,
    site: Site,
}

impl InPlace for InsertPart {
    fn apply(&self, batch: &mut Batch) {
        let Settings { index, ref content } = self.settings;
        match content.bytes(batch, 0) {
            Ok(content) => {
                let mut part = batch[0].clone();
                part.set_content(content);
                let length = batch.len() as i64;
                let index = if index < 0 { index + length + 1 } else { index };
                batch.insert(index.clamp(0, length) as usize, part);
            }
            Err(error) => {
                log_error!("{}: nothing is inserted, as the content failed: {error}", self.site.path)
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.settings.content.concurrency()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, run};

    #[test]
    fn the_index_counts_from_either_end_and_is_clamped() {
        for (index, expected) in
            [(0, "x a b"), (9, "a b x"), (-1, "a b x"), (-2, "a x b"), (i64::MIN, "x a b")]
        {
            let insert =
                build(Settings { index, content: Interpolation::constant("x".to_owned()) }, SITE).unwrap();
            assert_eq!(run(&*insert, "a b"), expected);
        }
    }
}
