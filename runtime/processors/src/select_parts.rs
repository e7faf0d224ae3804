//! `select_parts`: keeps the messages at some indexes.

use pipesmith_core::{Result, Site};
use pipesmith_pipeline::{Batch, Processor};

use crate::InPlace;

pub struct Settings {
    pub parts: Vec<i64>,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(settings.boxed())
}

impl InPlace for Settings {
    fn apply(&self, batch: &mut Batch) {
        let length = batch.len() as i64;
        let indexes = self.parts.iter().map(|&part| if part < 0 { part + length } else { part });
        for index in indexes.filter(|index| (0..length).contains(index)) {
            batch.push(batch[index as usize].clone());
        }
        batch.drain(..length as usize);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn indexes_out_of_range_are_skipped() {
        let select = Settings { parts: vec![-2, 1, 1, 3, i64::MIN] }.boxed();
        assert_eq!(run(&*select, "a b c|d|e f"), "b b b|e f f");
    }
}
