//! The `sharded_join` of a sequence: merges the objects of its inputs by an id.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::slice;
use std::sync::{Arc, Mutex};

use pipesmith_core::{Arena, Entry, Message, Result, Value, object, path};
use pipesmith_host::lock;
use pipesmith_pipeline::retry::replaying;
use pipesmith_pipeline::{Ack, Cause, Context, Input, Output, Sink, chunk};

pipesmith_core::choices! {
    pub enum JoinType {
        None = "none", FullOuter = "full-outer", Outer = "outer", OldFullOuter = "full-outter", OldOuter = "outter",
    }
}

pipesmith_core::choices! {
    pub enum MergeStrategy { Array = "array", Replace = "replace", Keep = "keep" }
}

#[derive(Clone)]
pub struct ShardedJoin {
    pub r#type: JoinType,
    pub id_path: String,
    /// The inputs are read this many times, each for its share of the ids.
    pub iterations: usize,
    pub merge_strategy: MergeStrategy,
}

pub(super) fn run(
    join: &ShardedJoin,
    inputs: &mut [Box<dyn Input>],
    to: &Sink,
    context: &Context,
) -> Result<()> {
    let (to, count) = (replaying(to, true), inputs.len());
    let follows_last = matches!(join.r#type, JoinType::Outer | JoinType::OldOuter);
    for shard in 0..join.iterations {
        let joined = Arc::new(Mutex::new(BTreeMap::new()));
        for (index, input) in inputs.iter_mut().enumerate() {
            let to = (follows_last && index + 1 == count).then(|| (Arc::clone(&to), context.clone()));
            let joiner: Sink =
                Arc::new(Joiner { join: join.clone(), shard, joined: Arc::clone(&joined), to });
            input.run(&joiner, context)?;
            if context.stop().requested() {
                return Ok(());
            }
        }
        let mut joined = std::mem::take(&mut *lock(&joined)).into_values();
        while !follows_last && joined.len() > 0 {
            let mut messages = Vec::new();
            joined
                .by_ref()
                .take(chunk::MAX_MESSAGES)
                .for_each(|message| chunk::push_batch(&mut messages, [message]));
            context.send(&*to, messages);
        }
    }
    Ok(())
}

struct Joiner {
    join: ShardedJoin,
    shard: usize,
    joined: Arc<Mutex<BTreeMap<Vec<u8>, Message>>>,
    /// Where each result goes at once, during the last input of an outer join.
    to: Option<(Sink, Context)>,
}

impl Joiner {
    /// Gives the joined message so far. One that is not an object with a text id of this shard is dropped.
    fn add(&self, message: &Message, arena: &Arena) -> Result<Option<Message>> {
        let Ok(incoming @ Value::Object(_)) = message.document(arena) else { return Ok(None) };
        let id_path = path::split(self.join.id_path.as_bytes(), arena);
        let Value::String(id @ [_, ..]) = path::get(incoming, id_path, arena) else { return Ok(None) };
        if BuildHasherDefault::<DefaultHasher>::default().hash_one(id) as usize % self.join.iterations
            != self.shard
        {
            return Ok(None);
        }
        let (mut joined, mut result) = (lock(&self.joined), Message::default());
        match joined.get(id) {
            Some(earlier) => {
                let incoming = path::delete(incoming, id_path, arena);
                result.set_document(self.merge(earlier.document(arena)?, incoming, arena))?;
                result.metadata = earlier.metadata.clone();
            }
            None => result.set_document(incoming)?,
        }
        super::add_metadata(&mut result, &message.metadata);
        joined.insert(id.to_vec(), result.clone());
        Ok(Some(result))
    }

    fn merge<'a>(&self, old: Value<'a>, new: Value<'a>, arena: &'a Arena) -> Value<'a> {
        match (old, new, self.join.merge_strategy) {
            (Value::Object(old), Value::Object(new), _) => {
                let merged = new.iter().map(|&Entry { key, value }| {
                    Entry::new(key, object::get(old, key).map_or(value, |old| self.merge(old, value, arena)))
                });
                arena.object(old.iter().copied().chain(merged.collect::<Vec<_>>()))
            }
            (.., MergeStrategy::Keep) => old,
            (.., MergeStrategy::Replace) => new,
            (.., MergeStrategy::Array) => arena.array(items(&old).iter().chain(items(&new)).copied()),
        }
    }
}

fn items<'v, 'a>(value: &'v Value<'a>) -> &'v [Value<'a>] {
    if let Value::Array(items) = value { items } else { slice::from_ref(value) }
}

impl Output for Joiner {
    fn write(&self, messages: Vec<Message>, ack: Ack) {
        let mut results = Vec::new();
        for message in &messages {
            match Arena::with(|arena| self.add(message, arena)) {
                Ok(result) => chunk::push_batch(&mut results, result),
                Err(error) => ack.refuse(message.origin, Cause::Permanent(error.context("sharded_join"))),
            }
        }
        if let Some((to, context)) = self.to.as_ref().filter(|_| !results.is_empty()) {
            context.send(&**to, results);
        }
        ack.done();
    }

    fn may_ask_again(&self) -> bool {
        false
    }
}
