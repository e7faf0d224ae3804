//! `switch`: sends each message through the first case that it passes.

use std::mem;

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_pipeline::ack::WHOLE_BATCH;
use pipesmith_pipeline::{Batch, Processor, Processors};

use crate::InPlace;
use crate::in_place::{merged_origin, run_merged};

pub struct Case {
    pub check: Option<Mapping>,
    pub processors: Processors,
    pub fallthrough: bool,
}

pub fn build(cases: Vec<Case>, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Switch(cases).boxed())
}

impl Case {
    fn passes(&self, batch: &[Message], index: usize) -> Result<bool> {
        self.check.map_or(Ok(true), |check| check.check(batch, index))
    }

    /// Runs the case, and gives each result the position of the message that it came from.
    fn run(&self, placed: Vec<Placed>) -> Vec<Placed> {
        let (positions, mut batch): (Vec<usize>, Batch) = placed.into_iter().unzip();
        let origins: Vec<u32> = batch.iter().map(|message| message.origin).collect();
        let merged = merged_origin(&batch);
        // Every processor carries `origin` along, so for the while it holds an index into the above.
        (0..).zip(&mut batch).for_each(|(index, message)| message.origin = index);
        run_merged(&self.processors, &mut batch);
        let place = |mut message: Message| {
            let index = (message.origin & !WHOLE_BATCH) as usize;
            message.origin = origins.get(message.origin as usize).copied().unwrap_or(merged);
            (*positions.get(index).unwrap_or(&positions[0]), message)
        };
        batch.into_iter().map(place).collect()
    }
}

/// A message, and where it stood in the incoming batch.
type Placed = (usize, Message);

struct Switch(Vec<Case>);

impl Switch {
    /// A lone message has no order to restore.
    fn route_one(&self, batch: &mut Batch) {
        let mut carried = false;
        for case in &self.0 {
            match if carried { Ok(true) } else { case.passes(batch, 0) } {
                Ok(true) => run_merged(&case.processors, batch),
                Ok(false) => continue,
                Err(error) => return batch[0].fail(error),
            }
            if !case.fallthrough {
                return;
            }
            carried = true;
        }
        // As in Benthos, what falls through the last case is lost. The compiler warns of that.
        if carried {
            batch.clear();
        }
    }

    fn route_many(&self, batch: &mut Batch) {
        let mut positions: Vec<usize> = (0..batch.len()).collect();
        let (mut done, mut passed): (Vec<Placed>, Vec<Placed>) = Default::default();
        for case in &self.0 {
            let verdicts: Vec<_> = (0..batch.len()).map(|index| case.passes(batch, index)).collect();
            let tested = mem::take(&mut positions).into_iter().zip(mem::take(batch));
            for ((position, mut message), verdict) in tested.zip(verdicts) {
                match verdict {
                    Ok(true) => passed.push((position, message)),
                    Ok(false) => {
                        positions.push(position);
                        batch.push(message);
                    }
                    Err(error) => {
                        message.fail(error);
                        done.push((position, message));
                    }
                }
            }
            passed = case.run(passed);
            if !case.fallthrough {
                done.append(&mut passed);
            }
        }
        // What is still in `passed` fell through the last case, and is lost as a lone message is.
        done.extend(positions.into_iter().zip(batch.drain(..)));
        done.sort_by_key(|(position, _)| *position);
        batch.extend(done.into_iter().map(|(_, message)| message));
    }
}

impl InPlace for Switch {
    fn apply(&self, batch: &mut Batch) {
        if batch.len() == 1 { self.route_one(batch) } else { self.route_many(batch) }
    }

    fn concurrency(&self) -> Concurrency {
        let checks = self.0.iter().filter_map(|case| case.check).map(|check| check.concurrency());
        checks
            .chain(self.0.iter().map(|case| case.processors.concurrency()))
            .fold(Concurrency::Parallel, Ord::max)
    }

    fn close(&self) {
        self.0.iter().for_each(|case| case.processors.close());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::select_parts;
    use crate::testing::{SITE, appending, chunk, list, run, shown};

    fn case(processor: Box<dyn Processor>, fallthrough: bool) -> Case {
        Case { check: None, processors: list([processor]), fallthrough }
    }

    #[test]
    fn fallthrough_runs_the_next_case_only() {
        let cases =
            vec![case(appending("1"), true), case(appending("2"), false), case(appending("3"), false)];
        assert_eq!(run(&*build(cases, SITE).unwrap(), "a|b c"), "a12|b12 c12");
    }

    #[test]
    fn order_and_origins_are_restored() {
        let shuffle = select_parts::build(select_parts::Settings { parts: vec![2, 0, 2] }, SITE).unwrap();
        let mut messages = chunk("x|a b c").split_off(1);
        build(vec![case(shuffle, false)], SITE).unwrap().process_chunk(&mut messages);
        assert_eq!(shown(&messages), "a c c");
        assert_eq!(messages.iter().map(|message| message.origin).collect::<Vec<_>>(), [1, 3, 3]);
    }
}
