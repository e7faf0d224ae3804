//! The one interface between services and wherever their topics live.

use pipesmith_core::Result;
use pipesmith_topics::{Appends, Batch, Changes, Consumer, Record, Start};

use crate::describe::{Handler, Origin, Service};

/// A topic that one service of a group reads.
pub struct Input {
    /// Its index in the group.
    pub service: usize,
    pub topic: String,
    pub start: Start,
    /// More than one if the service names the topic as a source more than once.
    pub(super) handlers: Vec<Handler>,
}

/// A record, and where it is from.
pub struct Arrival<'a> {
    /// An index into [`inputs`].
    pub input: usize,
    /// Absent where a topic has only one.
    pub partition: Option<i32>,
    pub offset: u64,
    pub record: Record<'a>,
}

/// What became of an [`Arrival`].
pub struct Taken {
    pub failures: u64,
    /// Whether to stop reading, so that the round can commit.
    pub pause: bool,
}

/// Gives each batch of a changelog to a function, which gives `None` if it makes no sense.
pub type Apply<'a> = &'a mut dyn FnMut(&Batch) -> Option<()>;

/// One group's positions, outputs and state, which move together or not at all.
pub trait Link {
    /// Replays a service's changelog, oldest first.
    fn replay(&mut self, consumer: &Consumer, apply: Apply) -> Result<()>;

    /// The command that discards a service's stored state, for a message to suggest.
    fn discarding_command(&self, consumer: &Consumer) -> String {
        format!("state delete {}", consumer.name)
    }

    /// Gives `take` the records that wait, oldest first. Returns whether there were any.
    fn read(&mut self, take: impl FnMut(Arrival) -> Taken) -> Result<bool>;

    /// Whether an input may have records that [`Self::read`] has yet to give.
    fn is_busy(&self, input: usize) -> bool;

    /// How many of an input's records are still to be read, if that can be found out.
    fn lag(&self, _input: usize) -> Option<u64> {
        None
    }

    /// The largest record that a topic takes.
    fn max_record_bytes(&self, _topic: &str) -> Option<usize> {
        None
    }

    /// Stores these with the positions after all that was read. After an error, the link and the
    /// services' state must be given up.
    fn commit(&mut self, appends: &mut Appends, changes: &[Changes]) -> Result<()>;
}

/// What a group reads. A service has one position in a topic, however often it names it.
pub fn inputs(group: &[Service]) -> Vec<Input> {
    let mut inputs = Vec::<Input>::new();
    for (index, service) in group.iter().enumerate() {
        for source in &service.sources {
            let Origin::Topic { name, start } = &source.origin else { continue };
            match inputs.iter_mut().find(|input| input.service == index && input.topic == *name) {
                Some(input) => input.handlers.push(source.handler),
                None => {
                    let handlers = vec![source.handler];
                    inputs.push(Input { service: index, topic: name.clone(), start: *start, handlers });
                }
            }
        }
    }
    inputs
}
