//! `try`: runs each message through its children until one flags it.

use std::mem;

use pipesmith_core::{Concurrency, Result, Site};
use pipesmith_pipeline::{Batch, Processor, Processors, chunk};

use crate::InPlace;

pub fn build(children: Processors, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Try(children).boxed())
}

struct Try(Processors);

impl InPlace for Try {
    fn apply(&self, batch: &mut Batch) {
        (0..).zip(&mut *batch).for_each(|(number, message)| message.batch = number);
        for child in self.0.iter() {
            match batch.iter().filter(|message| message.failure().is_some()).count() {
                flagged if flagged == batch.len() => return,
                0 => child.process_chunk(batch),
                _ => process_unflagged(child, batch),
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        self.0.concurrency()
    }

    fn close(&self) {
        self.0.close();
    }
}

/// A child may have made several messages of one; their first decides for them all.
fn process_unflagged(child: &dyn Processor, messages: &mut Batch) {
    let mut results = Vec::new();
    for batch in chunk::batches(&mem::take(messages)) {
        match batch[0].failure() {
            Some(_) => results.push(batch.to_vec()),
            None => child.process(batch.to_vec(), &mut results),
        }
    }
    for (number, mut batch) in (0..).zip(results) {
        batch.iter_mut().for_each(|message| message.batch = number);
        messages.append(&mut batch);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SITE, appending, failing_on, list, run};

    #[test]
    fn a_flag_skips_the_remaining_children() {
        let attempt = build(list([appending("1"), failing_on("b1"), appending("2")]), SITE).unwrap();
        assert_eq!(run(&*attempt, "a b c!|b|d"), "a12 b1! c!|b1!|d12");
    }
}
