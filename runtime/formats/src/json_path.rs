//! `json_path`.

use std::cmp::Ordering;

use pipesmith_core::{Arena, ArenaVec, Result, Value, error};
use pipesmith_dialects::json_path::{Expression, JsonPath, Operator, Slice, Step};

pub fn json_path<'a>(arena: &'a Arena, target: Value<'a>, path: &JsonPath) -> Result<Value<'a>> {
    target.check_extent()?;
    Document { arena, root: target }.evaluate(&path.0, target)
}

struct Document<'a> {
    arena: &'a Arena,
    root: Value<'a>,
}

impl<'a> Document<'a> {
    fn evaluate(&self, expression: &Expression, current: Value<'a>) -> Result<Value<'a>> {
        Ok(match expression {
            Expression::Null => Value::Null,
            Expression::Bool(flag) => Value::Bool(*flag),
            Expression::Number(number) => Value::Float(*number),
            Expression::String(text) => self.arena.string(text.as_bytes()),
            Expression::Path { relative, steps } => {
                self.follow(if *relative { current } else { self.root }, steps)?
            }
            Expression::Not(operand) => Value::Bool(!self.holds(operand, current)),
            Expression::And(left, right) => {
                Value::Bool(self.holds(left, current) && self.holds(right, current))
            }
            Expression::Or(left, right) => {
                Value::Bool(self.holds(left, current) || self.holds(right, current))
            }
            Expression::Binary(left, operator, right) => {
                combine(self.evaluate(left, current)?, *operator, self.evaluate(right, current)?)?
            }
        })
    }

    /// A condition that reads something missing doesn't hold.
    fn holds(&self, condition: &Expression, current: Value<'a>) -> bool {
        !matches!(
            self.evaluate(condition, current),
            Err(_) | Ok(Value::Null | Value::Bool(false) | Value::Array([]))
        )
    }

    /// A path of single keys gives one value, which must exist. Any other gives an array of what it finds.
    fn follow(&self, mut value: Value<'a>, mut steps: &[Step]) -> Result<Value<'a>> {
        while let [Step::Key(key), rest @ ..] = steps {
            (value, steps) = (self.member(value, key)?, rest);
        }
        if steps.is_empty() {
            return Ok(value);
        }
        let mut found: &[Value] = self.arena.slice(&[value]);
        for step in steps {
            let mut next = self.arena.vec(found.len());
            for &value in found {
                self.select(step, value, &mut next);
                self.arena.check()?;
            }
            found = next.into_bump_slice();
        }
        Ok(Value::Array(found))
    }

    fn member(&self, value: Value<'a>, key: &Expression) -> Result<Value<'a>> {
        let key = match self.evaluate(key, value)? {
            // As a float, an index of a million would be spelt with an exponent.
            Value::Float(index) if index.fract() == 0.0 => Value::Int(index as i64),
            other => other,
        };
        let key = key.to_text(self.arena)?;
        let found = match value {
            Value::Array(items) => String::from_utf8_lossy(key)
                .parse()
                .ok()
                .and_then(|index| items.get(usize::try_from(from_start(index, items.len())).ok()?).copied()),
            _ => value.get(key),
        };
        found.ok_or_else(|| error!("the {} has no `{}`", value.type_name(), String::from_utf8_lossy(key)))
    }

    fn select(&self, step: &Step, value: Value<'a>, out: &mut ArenaVec<Value<'a>>) {
        match step {
            Step::Key(key) => out.extend(self.member(value, key)),
            Step::Keys(keys) => out.extend(keys.iter().flat_map(|key| self.member(value, key))),
            Step::Children => out.extend(children(value)),
            Step::Filter(condition) => {
                out.extend(children(value).filter(|&child| self.holds(condition, child)))
            }
            Step::Descendants => {
                out.push(value);
                children(value).for_each(|child| self.select(step, child, out));
            }
            Step::Slice(slice) => {
                if let Value::Array(items) = value {
                    select_slice(*slice, items, out);
                }
            }
        }
    }
}

fn select_slice<'a>(Slice { start, end, step }: Slice, items: &[Value<'a>], out: &mut ArenaVec<Value<'a>>) {
    let step = step.filter(|&step| step != 0).unwrap_or(1);
    let (backwards, stride) = (step < 0, step.unsigned_abs() as usize);
    // Going backwards, the bounds name the item before the edge that they stand for.
    let edge = |bound: i64| {
        from_start(bound, items.len()).saturating_add(backwards.into()).clamp(0, items.len() as i64) as usize
    };
    let (low, high) = if backwards { (end, start) } else { (start, end) };
    let within = items.get(low.map_or(0, edge)..high.map_or(items.len(), edge)).unwrap_or_default();
    if backwards {
        out.extend(within.iter().rev().step_by(stride).copied());
    } else {
        out.extend(within.iter().step_by(stride).copied());
    }
}

/// Negative indexes count from the end.
fn from_start(index: i64, length: usize) -> i64 {
    if index < 0 { index + length as i64 } else { index }
}

fn children(value: Value) -> impl Iterator<Item = Value> {
    let (items, entries) = match value {
        Value::Array(items) => (items, &[][..]),
        Value::Object(entries) => (&[][..], entries),
        _ => Default::default(),
    };
    items.iter().copied().chain(entries.iter().map(|entry| entry.value))
}

fn combine<'a>(left: Value, operator: Operator, right: Value) -> Result<Value<'a>> {
    let ordered = |accept: fn(Ordering) -> bool| -> Result<Value<'a>> {
        let order = match (left, right) {
            (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
            _ => left.as_float()?.partial_cmp(&right.as_float()?),
        };
        Ok(Value::Bool(order.is_some_and(accept)))
    };
    let computed =
        |compute: fn(f64, f64) -> f64| Ok(Value::Float(compute(left.as_float()?, right.as_float()?)));
    match operator {
        Operator::Equal => Ok(Value::Bool(left.equals(right))),
        Operator::NotEqual => Ok(Value::Bool(!left.equals(right))),
        Operator::Less => ordered(Ordering::is_lt),
        Operator::AtMost => ordered(Ordering::is_le),
        Operator::Greater => ordered(Ordering::is_gt),
        Operator::AtLeast => ordered(Ordering::is_ge),
        Operator::Add => computed(|left, right| left + right),
        Operator::Subtract => computed(|left, right| left - right),
        Operator::Multiply => computed(|left, right| left * right),
        Operator::Divide => computed(|left, right| left / right),
        Operator::Remainder => computed(|left, right| left % right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{read, shown};

    #[test]
    fn an_index_may_be_large() {
        let arena = Arena::new();
        let items = arena.filled(1_000_001, Value::Null);
        items[1_000_000] = Value::Bool(true);
        let path = JsonPath::prepare(b"$[1000000]").unwrap();
        assert_eq!(shown(json_path(&arena, Value::Array(items), &path)), "true");
    }

    #[test]
    fn selects_by_each_kind_of_step() {
        let arena = Arena::new();
        let document =
            read(r#"{"max":5,"n":[0,1,2,3],"s":[{"id":"a","t":4},{"id":"b c","t":9},{"id":"d"}]}"#, &arena);
        for (path, expected) in [
            ("$.s[1]['id']", r#""b c""#),
            ("$.n[-1]", "3"),
            ("$.n[0,2,9]", "[0,2]"),
            ("$.n[1:-1]", "[1,2]"),
            ("$.n[::-2]", "[3,1]"),
            ("$.s[*].t", "[4,9]"),
            ("$..id", r#"["a","b c","d"]"#),
            ("$.s[?(@.t > $.max || @.id == 'd')].id", r#"["b c","d"]"#),
            ("$.s[?(!@.t)].id", r#"["d"]"#),
            ("$.n[?(@ % 2 == 1 && @ * 2 <= 4)]", "[1]"),
            ("$.nowhere", "the object has no `nowhere`"),
        ] {
            assert_eq!(
                shown(json_path(&arena, document, &JsonPath::prepare(path.as_bytes()).unwrap())),
                expected,
                "{path}"
            );
        }
    }
}
