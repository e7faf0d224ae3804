//! `catch`: runs flagged messages through its children, then clears the flag.

use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor, Processors};

use crate::InPlace;

pub fn build(children: Processors, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Catch(children).boxed())
}

struct Catch(Processors);

impl InPlace for Catch {
    fn apply(&self, batch: &mut Batch) {
        if batch.iter().all(|message| message.failure().is_none()) {
            return;
        }
        let mut groups: Vec<_> =
            batch.drain(..).map(|message| (message.failure().is_some(), vec![message])).collect();
        // Every message passes one child before any enters the next, which shared state can observe.
        for child in self.0.iter() {
            for (_, group) in groups.iter_mut().filter(|(caught, group)| *caught && !group.is_empty()) {
                child.process_chunk(group);
            }
        }
        batch.extend(groups.into_iter().flat_map(|(_, group)| group));
        batch.iter_mut().for_each(Message::clear_failure);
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
    use crate::testing::{SITE, appending, failing_on, list, run};

    #[test]
    fn every_child_runs_and_the_flag_is_cleared() {
        let catch = build(list([failing_on("b"), appending("1")]), SITE).unwrap();
        assert_eq!(run(&*catch, "a b! c!|d"), "a b1 c1|d");
    }
}
