//! `group_by`: cuts a batch into groups by checks, and processes each group.

use pipesmith_bloblang::Mapping;
use pipesmith_core::{Concurrency, Message, Result, Site};
use pipesmith_host::log_error;
use pipesmith_pipeline::{Batch, Processor, Processors};

pub struct Group {
    pub check: Mapping,
    pub processors: Processors,
}

pub fn build(groups: Vec<Group>, site: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(GroupBy { groups, site }))
}

struct GroupBy {
    groups: Vec<Group>,
    site: Site,
}

impl GroupBy {
    /// One past the last group for a message that passes no check.
    fn group_of(&self, batch: &[Message], index: usize) -> usize {
        let passes = |group: &Group| {
            group.check.check(batch, index).unwrap_or_else(|error| {
                log_error!("{}: a check failed, which counts as false: {error}", self.site.path);
                false
            })
        };
        self.groups.iter().position(passes).unwrap_or(self.groups.len())
    }
}

impl Processor for GroupBy {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let places: Vec<_> = (0..batch.len()).map(|index| self.group_of(&batch, index)).collect();
        let mut members = vec![Batch::new(); self.groups.len() + 1];
        batch.into_iter().zip(places).for_each(|(message, place)| members[place].push(message));
        for (place, batch) in members.into_iter().enumerate().filter(|(_, batch)| !batch.is_empty()) {
            match self.groups.get(place) {
                Some(group) => out.extend(group.processors.run(batch)),
                None => out.push(batch),
            }
        }
    }

    fn concurrency(&self) -> Concurrency {
        let each =
            self.groups.iter().map(|group| group.check.concurrency().max(group.processors.concurrency()));
        each.fold(Concurrency::Parallel, Ord::max)
    }

    fn close(&self) {
        self.groups.iter().for_each(|group| group.processors.close());
    }
}
