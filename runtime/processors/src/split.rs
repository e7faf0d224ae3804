//! `split`: cuts batches into smaller ones.

use pipesmith_core::{Message, Result, Site};
use pipesmith_pipeline::{Batch, Processor};

pub struct Settings {
    pub size: usize,
    pub byte_size: usize,
}

pub fn build(settings: Settings, _: Site) -> Result<Box<dyn Processor>> {
    Ok(Box::new(settings))
}

impl Settings {
    /// How many of `messages` make the next batch: at least one.
    fn next_length(&self, messages: &[Message]) -> usize {
        let mut bytes = 0;
        let fits = |(count, message): &(usize, &Message)| {
            bytes += message.content().len();
            (self.size == 0 || *count < self.size) && (self.byte_size == 0 || bytes <= self.byte_size)
        };
        messages.iter().enumerate().take_while(fits).count().max(1)
    }
}

impl Processor for Settings {
    fn process(&self, batch: Batch, out: &mut Vec<Batch>) {
        let mut rest = batch.into_iter();
        while rest.len() > 0 {
            let length = self.next_length(rest.as_slice());
            out.push(rest.by_ref().take(length).collect());
        }
    }

    fn process_chunk(&self, messages: &mut Vec<Message>) {
        let mut number = 0;
        for mut rest in messages.chunk_by_mut(|a, b| a.batch == b.batch) {
            while !rest.is_empty() {
                let batch;
                (batch, rest) = rest.split_at_mut(self.next_length(rest));
                batch.iter_mut().for_each(|message| message.batch = number);
                number += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{chunk, run};

    #[test]
    fn batches_are_cut_but_never_joined() {
        assert_eq!(run(&Settings { size: 2, byte_size: 0 }, "a b c|d|e f"), "a b|c|d|e f");
    }

    #[test]
    fn only_a_lone_message_exceeds_the_byte_size() {
        let split = Settings { size: 0, byte_size: 3 };
        assert_eq!(run(&split, "a bc long d e"), "a bc|long|d e");
        let mut batches = Vec::new();
        split.process(chunk("a bc long d e"), &mut batches);
        assert_eq!(batches.iter().map(Vec::len).collect::<Vec<_>>(), [2, 1, 2]);
    }
}
