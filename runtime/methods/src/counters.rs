//! Functions that count the times they are called.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use pipesmith_core::{Arena, Result, Value, bail};

use crate::Query;

pub fn count<'a>(_: &'a Arena, name: &[u8]) -> Result<Value<'a>> {
    static COUNTS: Mutex<BTreeMap<Vec<u8>, i64>> = Mutex::new(BTreeMap::new());
    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = counts.entry(name.to_vec()).or_default();
    *count += 1;
    Ok(Value::Int(*count))
}

/// The state of one `counter()`, whose bounds are settled by its first call.
#[derive(Default)]
pub struct Counter(OnceLock<Started>);

struct Started {
    /// The count before the first.
    before: i64,
    max: i64,
    last: AtomicI64,
}

// No lock is held while a query runs, since a recursive map can lead it back to the same counter.
pub fn counter<'a>(
    _: &'a Arena,
    state: &Counter,
    min: Option<Query<'_, 'a>>,
    max: Option<Query<'_, 'a>>,
    set: Option<Query<'_, 'a>>,
) -> Result<Value<'a>> {
    let counter = match state.0.get() {
        Some(started) => started,
        None => {
            let started = Started::new(bound(min, 1)?, bound(max, i64::MAX)?)?;
            state.0.get_or_init(|| started)
        }
    };
    let count = match set.map_or(Ok(Value::Nothing), |set| set(Value::Null))? {
        Value::Nothing => counter.advance(),
        Value::Null => counter.last.load(Ordering::Relaxed),
        Value::Deleted => {
            counter.last.store(counter.before, Ordering::Relaxed);
            counter.advance()
        }
        new => {
            let count = new.as_int().map_err(|error| error.context("`set`"))?;
            counter.last.store(count, Ordering::Relaxed);
            count
        }
    };
    Ok(Value::Int(count))
}

fn bound(query: Option<Query<'_, '_>>, preset: i64) -> Result<i64> {
    query.map_or(Ok(preset), |query| query(Value::Null)?.as_int())
}

impl Started {
    fn new(min: i64, max: i64) -> Result<Self> {
        if min < 0 || max <= min {
            bail!("`min` ({min}) must be at least 0, and less than `max` ({max})");
        }
        Ok(Self { before: min - 1, max, last: AtomicI64::new(min - 1) })
    }

    fn advance(&self) -> i64 {
        let step =
            |last: i64| if last.wrapping_add(1) >= self.max { self.before } else { last.wrapping_add(1) };
        self.last.update(Ordering::Relaxed, Ordering::Relaxed, step).wrapping_add(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counter_wraps_and_can_be_read_set_and_restarted() {
        use Value::{Deleted, Int, Nothing, Null};
        let (arena, state) = (Arena::new(), Counter::default());
        let counts = [Nothing, Null, Nothing, Int(4), Nothing, Nothing, Nothing, Deleted].map(|set| {
            let count = counter(&arena, &state, None, Some(&mut |_| Ok(Int(5))), Some(&mut |_| Ok(set)));
            count.unwrap().as_int().unwrap()
        });
        assert_eq!(counts, [1, 1, 2, 4, 5, 1, 2, 1]);
    }
}
