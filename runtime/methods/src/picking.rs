//! Keeping or removing the values at dotted paths.

use pipesmith_core::limits::MAX_VALUE_DEPTH;
use pipesmith_core::{Arena, Entry, Result, Value, bail, path};

type Path<'a> = &'a [&'a [u8]];

pub fn with<'a>(arena: &'a Arena, target: Value<'a>, paths: &[Value<'a>]) -> Result<Value<'a>> {
    Picker { arena, keeps_named: true }.run(target, paths)
}

pub fn without<'a>(arena: &'a Arena, target: Value<'a>, paths: &[Value<'a>]) -> Result<Value<'a>> {
    Picker { arena, keeps_named: false }.run(target, paths)
}

struct Picker<'a> {
    arena: &'a Arena,
    keeps_named: bool,
}

impl<'a> Picker<'a> {
    fn run(&self, target: Value<'a>, dotted: &[Value<'a>]) -> Result<Value<'a>> {
        target.as_object()?;
        let mut paths = self.arena.vec(dotted.len());
        for &text in dotted {
            let segments = path::split(text.spelled(self.arena)?, self.arena);
            if segments.len() > MAX_VALUE_DEPTH {
                bail!("a path has more than {MAX_VALUE_DEPTH} segments");
            }
            paths.push(segments);
        }
        self.pick(target, &paths)
    }

    /// None of the paths is empty.
    fn pick(&self, value: Value<'a>, paths: &[Path<'a>]) -> Result<Value<'a>> {
        self.arena.check()?;
        match value {
            Value::Object(entries) => {
                let mut kept = self.arena.vec(entries.len());
                for &Entry { key, value } in entries {
                    kept.extend(
                        self.child(value, paths, |segment| segment == key)?
                            .map(|value| Entry::new(key, value)),
                    );
                }
                Ok(Value::Object(kept.into_bump_slice()))
            }
            Value::Array(items) if paths.iter().any(|path| path[0] == b"*" || index(path[0]).is_some()) => {
                let mut kept = self.arena.vec(items.len());
                for (place, &item) in items.iter().enumerate() {
                    kept.extend(
                        self.child(item, paths, |segment| segment == b"*" || index(segment) == Some(place))?,
                    );
                }
                Ok(Value::Array(kept.into_bump_slice()))
            }
            _ => Ok(value),
        }
    }

    /// What is left of a child, given which first segments name it.
    fn child(
        &self,
        value: Value<'a>,
        paths: &[Path<'a>],
        names: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<Value<'a>>> {
        let mut named_whole = false;
        let mut deeper = self.arena.vec(0);
        for path in paths.iter().filter(|path| names(path[0])) {
            match &path[1..] {
                [] => named_whole = true,
                rest => deeper.push(rest),
            }
        }
        if deeper.is_empty() || named_whole && !self.keeps_named {
            return Ok((named_whole == self.keeps_named).then_some(value));
        }
        self.pick(value, &deeper).map(Some)
    }
}

fn index(segment: &[u8]) -> Option<usize> {
    str::from_utf8(segment).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    const ORDER: &str = r#"{"id":1,"lines":[{"n":2,"sku":"a"},{"n":3,"sku":"b"}]}"#;

    #[test]
    fn paths_lead_into_arrays() {
        let kept = |path| on(ORDER, |arena, order| with(arena, order, &[Value::str(path)]));
        assert_eq!(kept("lines.1.n"), r#"{"lines":[{"n":3}]}"#);
        assert_eq!(kept("lines.*.n"), r#"{"lines":[{"n":2},{"n":3}]}"#);
        let left = |path| on(ORDER, |arena, order| without(arena, order, &[Value::str(path)]));
        assert_eq!(left("lines.0"), r#"{"id":1,"lines":[{"n":3,"sku":"b"}]}"#);
        assert_eq!(left("lines.*.sku"), r#"{"id":1,"lines":[{"n":2},{"n":3}]}"#);
    }

    #[test]
    fn a_path_that_cannot_go_on_leaves_the_value_whole() {
        let paths = [Value::str("id.x"), Value::str("lines.sku")];
        assert_eq!(on(ORDER, |arena, order| with(arena, order, &paths)), ORDER);
        assert_eq!(on(ORDER, |arena, order| without(arena, order, &paths)), ORDER);
    }
}
