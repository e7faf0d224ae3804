//! `for_each`: runs each message through its children as a batch of one.

use std::mem;

use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_pipeline::{Batch, Processor, Processors};

use crate::InPlace;
use crate::in_place::run_merged;

pub fn build(children: Processors, _: Site) -> Result<Box<dyn Processor>> {
    Ok(ForEach(children).boxed())
}

struct ForEach(Processors);

impl InPlace for ForEach {
    fn apply(&self, batch: &mut Batch) {
        if batch.len() == 1 {
            return run_merged(&self.0, batch);
        }
        let mut single = Batch::new();
        for message in mem::take(batch) {
            single.push(message);
            run_merged(&self.0, &mut single);
            batch.append(&mut single);
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }

    fn close(&self) {
        self.0.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::select_parts;
    use crate::testing::{SITE, list, run};

    #[test]
    fn children_see_batches_of_one() {
        let twice = select_parts::build(select_parts::Settings { parts: vec![0, -1] }, SITE).unwrap();
        assert_eq!(run(&*build(list([twice]), SITE).unwrap(), "a b|c"), "a a b b|c c");
    }
}
