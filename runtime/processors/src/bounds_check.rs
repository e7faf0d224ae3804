//! `bounds_check`: drops batches with too few, too many, too small or too large messages.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Batch, Processor};

use crate::InPlace;

pub struct Settings {
    pub max_part_size: usize,
    pub min_part_size: usize,
    pub max_parts: usize,
    pub min_parts: usize,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(settings.boxed())
}

impl InPlace for Settings {
    fn apply(&self, batch: &mut Batch) {
        let sizes = self.min_part_size..=self.max_part_size;
        let fits = (self.min_parts..=self.max_parts).contains(&batch.len())
            && batch.iter().all(|message| sizes.contains(&message.content().len()));
        if !fits {
            batch.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn one_part_out_of_bounds_drops_its_batch() {
        let check = Settings { max_part_size: 2, min_part_size: 1, max_parts: 3, min_parts: 2 }.boxed();
        assert_eq!(run(&*check, "a|b cc|d eee|f g h i"), "b cc");
    }
}
