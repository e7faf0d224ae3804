//! `diff` and `patch`. A change has a `Type` (create, update or delete), a `Path`, a `From` and a `To`.

mod draft;

use std::collections::{BTreeMap, HashMap};

use pipesmith_core::{Arena, Entry, Result, Value, bail, error, limits};
use pipesmith_dialects::json_schema::canonical;

use self::draft::{Change, Draft, Editor};

pub fn diff<'a>(arena: &'a Arena, target: Value<'a>, other: Value<'a>) -> Result<Value<'a>> {
    target.check_extent().and(other.check_extent())?;
    let mut differ = Differ { arena, path: Vec::new(), changes: Vec::new() };
    differ.compare(Some(target), Some(other))?;
    Ok(if differ.changes.is_empty() { Value::Null } else { arena.array(differ.changes) })
}

struct Differ<'a> {
    arena: &'a Arena,
    path: Vec<Value<'a>>,
    changes: Vec<Value<'a>>,
}

impl<'a> Differ<'a> {
    fn compare(&mut self, from: Option<Value<'a>>, to: Option<Value<'a>>) -> Result<()> {
        let kind = match (from, to) {
            (Some(Value::Object(from)), Some(Value::Object(to))) => {
                let members =
                    |entries: &[Entry<'a>]| entries.iter().map(|entry| (entry.key, entry.value)).collect();
                return self.compare_members(members(from), members(to), Value::String);
            }
            (Some(Value::Array(from)), Some(Value::Array(to))) => {
                let arena = self.arena;
                let segment = |index: usize| arena.string(index.to_string().as_bytes());
                return self.compare_members(unmatched(from, to)?, unmatched(to, from)?, segment);
            }
            (Some(from), Some(to)) if same(from, to) => return Ok(()),
            (Some(_), Some(_)) => "update",
            (Some(_), None) => "delete",
            (None, _) => "create",
        };
        self.changes.push(self.arena.object([
            Entry::new(b"From", from.unwrap_or(Value::Null)),
            Entry::new(b"Path", Value::Array(self.arena.slice(&self.path))),
            Entry::new(b"To", to.unwrap_or(Value::Null)),
            Entry::new(b"Type", Value::str(kind)),
        ]));
        self.arena.check()
    }

    fn compare_members<K: Ord + Copy>(
        &mut self,
        from: BTreeMap<K, Value<'a>>,
        to: BTreeMap<K, Value<'a>>,
        segment: impl Fn(K) -> Value<'a>,
    ) -> Result<()> {
        // Updates come first, so that their indexes still hold when they are applied.
        let (updated, deleted): (Vec<_>, Vec<_>) = from.keys().partition(|key| to.contains_key(key));
        for key in updated.into_iter().chain(deleted).chain(to.keys().filter(|key| !from.contains_key(key))) {
            self.path.push(segment(*key));
            self.compare(from.get(key).copied(), to.get(key).copied())?;
            self.path.pop();
        }
        Ok(())
    }
}

/// Equality without `==`'s coercion of a bool.
fn same(left: Value, right: Value) -> bool {
    left.type_name() == right.type_name() && left.equals(right)
}

/// The items, by index, that have no equal among `others`. So an array's order is not a difference.
fn unmatched<'a>(items: &[Value<'a>], others: &[Value]) -> Result<BTreeMap<usize, Value<'a>>> {
    let mut available = HashMap::<_, usize>::new();
    for &other in others {
        *available.entry(canonical(other)?).or_default() += 1;
    }
    let mut unmatched = BTreeMap::new();
    for (index, &item) in items.iter().enumerate() {
        match available.get_mut(&canonical(item)?) {
            Some(count @ 1..) => *count -= 1,
            _ => _ = unmatched.insert(index, item),
        }
    }
    Ok(unmatched)
}

pub fn patch<'a>(arena: &'a Arena, target: Value<'a>, changelog: Value<'a>) -> Result<Value<'a>> {
    let changes = if let Value::Null = changelog { &[] } else { changelog.as_array()? };
    let (mut editor, mut document) = (Editor::new(arena), Draft::Closed(target));
    for change in changes {
        arena.check()?;
        let field = |name: &str| {
            let found =
                change.as_object()?.iter().find(|entry| entry.key.eq_ignore_ascii_case(name.as_bytes()));
            found.map(|entry| entry.value).ok_or_else(|| error!("a change has no `{name}`"))
        };
        let (from, to) = (field("From").unwrap_or(Value::Null), field("To").unwrap_or(Value::Null));
        let change = match field("Type")?.as_text()? {
            b"create" => Change::Create(to),
            b"update" => Change::Update(to),
            b"delete" => Change::Delete(from),
            _ => bail!("a change's `Type` is create, update or delete"),
        };
        let path = field("Path")?.as_array()?;
        if path.len() > limits::MAX_VALUE_DEPTH {
            bail!("a change's `Path` is longer than {}", limits::MAX_VALUE_DEPTH);
        }
        editor.apply(&mut document, path, change)?;
    }
    Ok(document.close(arena))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{read, shown};

    #[test]
    fn lists_each_kind_of_change() {
        let arena = Arena::new();
        let compare = |from, to| shown(diff(&arena, read(from, &arena), read(to, &arena)));
        assert_eq!(
            compare(r#"{"a":[1,2]}"#, r#"{"a":[2],"b":true}"#),
            r#"[{"From":1,"Path":["a","0"],"To":null,"Type":"delete"},{"From":null,"Path":["b"],"To":true,"Type":"create"}]"#
        );
        assert_eq!(compare("[1,2]", "[2,1.0]"), "null");
    }

    #[test]
    fn patching_undoes_the_difference() {
        let arena = Arena::new();
        for (from, to) in [
            (r#"{"a":{"b":true,"c":null},"d":1}"#, r#"{"a":{"b":1,"e":[]}}"#),
            ("[1,2,3,4]", "[2,4]"),
            (r#"[1,{"a":1},{"a":2},3]"#, r#"[{"a":1},{"a":1},{"a":5},3,7]"#),
            (r#"[0,1,{"a":2}]"#, r#"[1,1,{"a":3}]"#),
            (r#"[0,1,{"a":2},8]"#, r#"[8,1,{"a":3}]"#),
            ("1", r#""one""#),
        ] {
            let (from, to) = (read(from, &arena), read(to, &arena));
            let patched = patch(&arena, from, diff(&arena, from, to).unwrap()).unwrap();
            assert_eq!(shown(diff(&arena, patched, to)), "null", "{}", shown(Ok(to)));
        }
    }

    #[test]
    fn a_written_changelog_applies_in_order() {
        let patched = |target: &str, changes: &[(&str, &str, &str)]| {
            let changes = Vec::from_iter(changes.iter().map(|(kind, path, value)| {
                format!(r#"{{"type":"{kind}","path":{path},"from":{value},"to":{value}}}"#)
            }));
            let (arena, changes) = (Arena::new(), format!("[{}]", changes.join(",")));
            shown(patch(&arena, read(target, &arena), read(&changes, &arena)))
        };
        let edited_then_deleted = [("update", r#"[1,"a"]"#, "2"), ("delete", "[0]", r#"{"a":2}"#)];
        assert_eq!(patched(r#"[0,{"a":1},3]"#, &edited_then_deleted), "[0,3]");
        let unordered =
            [("create", "[9]", "4"), ("create", "[0]", "5"), ("delete", "[9]", "1"), ("update", "[1]", "6")];
        assert_eq!(patched("[1,2,1]", &unordered), "[5,6,2,4]");
        let below_scalars = [("delete", r#"["a","x"]"#, "0"), ("create", r#"["b","x","y"]"#, "0")];
        assert_eq!(patched(r#"{"a":1,"b":2}"#, &below_scalars), r#"{"a":1,"b":{"x":{"y":0}}}"#);
        assert_eq!(
            patched("[1]", &[("update", "[1]", "0")]),
            "the changelog refers to item 1 of an array of 1"
        );
    }

    #[test]
    fn many_changes_to_one_container_fit_the_memory_limit() {
        let list = |item: fn(u32) -> Option<String>| Vec::from_iter((0..30_000).filter_map(item)).join(",");
        let all = format!("[{}]", list(|n| Some(n.to_string())));
        let odd = format!("[{}]", list(|n| (n % 2 == 1).then(|| n.to_string())));
        let negative = format!("[{}]", list(|n| Some(format!("-1{n}"))));
        let keyed = format!(r#"{{"a":{{{}}}}}"#, list(|n| Some(format!(r#""{n}":1"#))));
        let rekeyed = format!(r#"{{"a":{{{}}}}}"#, list(|n| Some(format!(r#""{}":2"#, n * 2))));
        for (from, to) in [(&all, &odd), (&odd, &all), (&all, &negative), (&keyed, &rekeyed)] {
            let arena = Arena::new();
            let (from, to) = (read(from, &arena), read(to, &arena));
            assert!(patch(&arena, from, diff(&arena, from, to).unwrap()).unwrap().equals(to));
        }
    }
}
