//! The `re_*` methods.

use pipesmith_core::{Arena, Entry, Result, Value};

use crate::{Groups, Pattern};

pub fn is_match<'a>(_: &'a Arena, target: Value<'a>, pattern: &Pattern) -> Result<Value<'a>> {
    Ok(Value::Bool(pattern.is_match(target.as_text()?)))
}

pub fn find_all<'a>(arena: &'a Arena, target: Value<'a>, pattern: &Pattern) -> Result<Value<'a>> {
    collect(arena, target, pattern, 1, &|groups| Value::String(groups.get(0).unwrap_or_default()))
}

pub fn find_all_submatch<'a>(arena: &'a Arena, target: Value<'a>, pattern: &Pattern) -> Result<Value<'a>> {
    let count = pattern.names().len();
    collect(arena, target, pattern, count, &|groups| {
        arena.array((0..count).map(|group| Value::String(groups.get(group).unwrap_or_default())))
    })
}

pub fn find_object<'a>(arena: &'a Arena, target: Value<'a>, pattern: &Pattern) -> Result<Value<'a>> {
    let found = pattern.first_match(target.as_text()?, |groups| object(arena, target, pattern, groups));
    Ok(found.unwrap_or(Value::Object(&[])))
}

pub fn find_all_object<'a>(arena: &'a Arena, target: Value<'a>, pattern: &Pattern) -> Result<Value<'a>> {
    collect(arena, target, pattern, pattern.names().len(), &|groups| object(arena, target, pattern, groups))
}

pub fn replace_all<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    pattern: &Pattern,
    template: &[u8],
) -> Result<Value<'a>> {
    let text = target.as_text()?;
    let wanted = if template.contains(&b'$') { pattern.names().len() } else { 1 };
    let mut out = arena.vec(text.len());
    let mut write = |piece: &[u8]| arena.reserve(piece.len()).map(|()| out.extend_from_slice_copy(piece));
    let mut copied = 0;
    pattern.each_match(text, wanted, &mut |groups| {
        write(&text[copied..groups.whole().start])?;
        copied = groups.whole().end;
        expand(template, pattern, groups, &mut write)
    })?;
    write(&text[copied..])?;
    Ok(Value::String(out.into_bump_slice()))
}

fn collect<'a>(
    arena: &'a Arena,
    target: Value<'a>,
    pattern: &Pattern,
    groups: usize,
    item: &dyn Fn(Groups<'a, '_>) -> Value<'a>,
) -> Result<Value<'a>> {
    let mut items = arena.vec(4);
    pattern.each_match(target.as_text()?, groups, &mut |groups| {
        items.push(item(groups));
        arena.check()
    })?;
    Ok(Value::Array(items.into_bump_slice()))
}

/// The groups by name. They are bytes if the target is.
fn object<'a>(arena: &'a Arena, target: Value, pattern: &Pattern, groups: Groups<'a, '_>) -> Value<'a> {
    let mut entries = arena.vec(pattern.keys.len());
    for (key, group) in &pattern.keys {
        let text = groups.get(*group).unwrap_or_default();
        let value = if matches!(target, Value::Bytes(_)) { Value::Bytes(text) } else { Value::String(text) };
        entries.push(Entry::new(arena.bytes(key.as_bytes()), value));
    }
    Value::Object(entries.into_bump_slice())
}

/// Writes `template` with `$1`, `$name` and `${name}` filled in. Any other `$` is literal.
fn expand(
    mut template: &[u8],
    pattern: &Pattern,
    groups: Groups,
    write: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    while let Some(dollar) = memchr::memchr(b'$', template) {
        write(&template[..dollar])?;
        template = &template[dollar + 1..];
        if let Some((name, rest)) = reference(template) {
            write(group_named(name, pattern, groups).unwrap_or_default())?;
            template = rest;
        } else {
            write(b"$")?;
            template = template.strip_prefix(b"$").unwrap_or(template);
        }
    }
    write(template)
}

/// Splits the name, bare or in braces, from what follows a `$`.
fn reference(text: &[u8]) -> Option<(&str, &[u8])> {
    let braced = text.strip_prefix(b"{");
    let text = braced.unwrap_or(text);
    let valid = text.utf8_chunks().next()?.valid();
    let name =
        valid.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|name| !name.is_empty())?;
    let rest = &text[name.len()..];
    Some((name, if braced.is_some() { rest.strip_prefix(b"}")? } else { rest }))
}

fn group_named<'t>(name: &str, pattern: &Pattern, groups: Groups<'t, '_>) -> Option<&'t [u8]> {
    if let Ok(number) = name.parse()
        && (name == "0" || !name.starts_with('0'))
    {
        return groups.get(number);
    }
    let mut named = pattern.names().iter().enumerate().filter(|(_, other)| other.as_deref() == Some(name));
    named.find_map(|(group, _)| groups.get(group))
}

#[cfg(test)]
mod tests {
    use pipesmith_core::json;

    use super::*;

    #[test]
    fn templates_follow_go() {
        let arena = Arena::new();
        let pattern = Pattern::prepare(br"(?P<n>\d)|(?P<n>[a-z])").unwrap();
        for (template, expected) in
            [("<$n>", "<4>-<k>"), ("${1}x", "4x-x"), ("$1x", "-"), ("$$ $", "$ $-$ $")]
        {
            let replaced = replace_all(&arena, Value::str("4-k"), &pattern, template.as_bytes()).unwrap();
            assert_eq!(replaced.as_text().unwrap(), expected.as_bytes(), "{template}");
        }
    }

    #[test]
    fn objects_key_unnamed_groups_by_number() {
        let arena = Arena::new();
        let pattern = Pattern::prepare(br"(?P<unit>[a-z]+)(\d)?").unwrap();
        let mut written = Vec::new();
        json::write(find_all_object(&arena, Value::str("kg2 m"), &pattern).unwrap(), &mut written).unwrap();
        assert_eq!(written, br#"[{"0":"kg2","2":"2","unit":"kg"},{"0":"m","2":"","unit":"m"}]"#);
    }
}
