//! Bloblang's `==`.

use std::collections::BTreeSet;

use crate::Value;

/// How many items are compared before it pays to remember which containers have been.
const ITEMS_BEFORE_REMEMBERING: usize = 1 << 16;

impl Value<'_> {
    /// Numbers are equal by value, text by content and timestamps by instant. Other types differ, except that a
    /// bool on the left takes a number for its truth.
    #[inline]
    pub fn equals(self, other: Value) -> bool {
        match (self, other) {
            (Value::String(left), Value::String(right)) => left == right,
            (Value::Array(_) | Value::Object(_), _) => trees_equal(self, other),
            _ => scalars_equal(self, other),
        }
    }
}

/// Works through a list rather than recursing, since a mapping can nest a value without bound.
fn trees_equal<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    let mut pending = Vec::new();
    let mut compared = Compared::default();
    let mut next = Some((left, right));
    while let Some(pair) = next {
        let mut may_be_equal = |left: Value<'a>, right: Value<'a>| match left {
            Value::Array(_) | Value::Object(_) => {
                pending.push((left, right));
                true
            }
            _ => scalars_equal(left, right),
        };
        let alike = match pair {
            (Value::Array(left), Value::Array(right)) => {
                left.len() == right.len()
                    && (compared.again(left, right)
                        || left.iter().zip(right).all(|(l, r)| may_be_equal(*l, *r)))
            }
            (Value::Object(left), Value::Object(right)) => {
                left.len() == right.len()
                    && (compared.again(left, right)
                        || left
                            .iter()
                            .zip(right)
                            .all(|(l, r)| l.key == r.key && may_be_equal(l.value, r.value)))
            }
            _ => false,
        };
        if !alike {
            return false;
        }
        next = pending.pop();
    }
    true
}

/// Values share their parts, so a small one can stand for an enormous tree. Comparing each pair of parts once
/// makes the work depend on the memory that they take.
#[derive(Default)]
struct Compared {
    items: usize,
    pairs: BTreeSet<(usize, usize, usize)>,
}

impl Compared {
    /// Notes two containers of one length, and tells whether they were noted before.
    fn again<T>(&mut self, left: &[T], right: &[T]) -> bool {
        self.items = self.items.saturating_add(left.len());
        self.items > ITEMS_BEFORE_REMEMBERING
            && !self.pairs.insert((left.as_ptr().addr(), right.as_ptr().addr(), left.len()))
    }
}

fn scalars_equal(left: Value, right: Value) -> bool {
    use Value::{Bool, Bytes, Float, Int, Null, Number, String, Timestamp, Uint};
    match (left.numeric(), right.numeric()) {
        (Null, Null) => true,
        (Bool(left), right) => right.truth() == Some(left),
        (String(left) | Bytes(left), String(right) | Bytes(right)) | (Number(left), Number(right)) => {
            left == right
        }
        (Int(left), Int(right)) => left == right,
        (Uint(left), Uint(right)) => left == right,
        (Int(int), Uint(uint)) | (Uint(uint), Int(int)) => u64::try_from(int) == Ok(uint),
        (Float(left), Float(right)) => left == right,
        (Float(float), Int(int)) | (Int(int), Float(float)) => float == int as f64,
        (Float(float), Uint(uint)) | (Uint(uint), Float(float)) => float == uint as f64,
        (Timestamp(left), Timestamp(right)) => (left.seconds, left.nanos) == (right.seconds, right.nanos),
        (Timestamp(timestamp), String(text) | Bytes(text))
        | (String(text) | Bytes(text), Timestamp(timestamp)) => {
            let mut written = Vec::new();
            timestamp.write_rfc3339(&mut written);
            written == text
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::json;
    use crate::{Arena, Value};

    #[test]
    fn compares_by_value() {
        let arena = &Arena::new();
        for (left, right, expected) in [
            (r#"[{"a":[3]}]"#, r#"[{"a":[3.0]}]"#, true),
            (r#"[[1],[2]]"#, r#"[[0],[2]]"#, false),
            (r#"{"a":null}"#, r#"{"b":null}"#, false),
            ("[9007199254740995]", "[9007199254740996]", false),
            ("true", "4", true),
            ("4", "true", false),
            ("\"4\"", "4", false),
            ("[]", "{}", false),
        ] {
            assert_eq!(json(left, arena).equals(json(right, arena)), expected, "{left} == {right}");
        }
        assert!(Value::Bytes(b"a").equals(Value::str("a")) && !Value::Int(-1).equals(Value::Uint(u64::MAX)));
    }

    #[test]
    fn shared_parts_are_compared_once() {
        let arena = &Arena::new();
        let doubled = || (0..100).fold(Value::Null, |half, _| arena.array([half, half]));
        let after = |last| arena.array([arena.array([Value::Int(last)]), doubled()]);
        assert!(after(1).equals(after(1)) && !after(1).equals(after(2)));
    }
}
