//! Functions that make values from nothing.

use pipesmith_core::{Arena, Result, Value, bail, error};

pub fn bytes(arena: &Arena, length: i64) -> Result<Value<'_>> {
    let length = usize::try_from(length).map_err(|_| error!("the length is negative"))?;
    arena.reserve(length)?;
    Ok(Value::Bytes(arena.filled(length, 0)))
}

pub fn pi(_: &Arena) -> Result<Value<'_>> {
    Ok(Value::Float(std::f64::consts::PI))
}

/// As in Benthos, a last step that would pass `stop` contributes nothing.
pub fn range(arena: &Arena, start: i64, stop: i64, step: i64) -> Result<Value<'_>> {
    if step == 0 || (step > 0) != (start < stop) {
        bail!("steps of {step} don't lead from {start} to {stop}");
    }
    let length = usize::try_from(start.abs_diff(stop) / step.unsigned_abs()).unwrap_or(usize::MAX);
    arena.reserve(length.saturating_mul(size_of::<Value>()))?;
    Ok(arena.array((0..length).map(|index| Value::Int(start.wrapping_add(step.wrapping_mul(index as i64))))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn ranges_take_whole_steps_only() {
        let of = |start, stop, step| on("null", |arena, _| range(arena, start, stop, step));
        assert_eq!(of(0, 10, 3), "[0,3,6]");
        assert_eq!(of(2, -2, -2), "[2,0]");
        assert_eq!(of(2, 2, -1), "[]");
        assert_eq!(of(2, 2, 1), "steps of 1 don't lead from 2 to 2");
        assert!(of(i64::MIN, i64::MAX, 1).contains("MiB of memory"));
    }
}
