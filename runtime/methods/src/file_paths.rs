//! Paths with `/` between their parts, handled as text.

use pipesmith_core::{Arena, Result, Value};

use crate::{Within, strings};

pub fn filepath_join<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let mut rooted = None;
    let mut parts = arena.vec(8);
    for (index, &item) in target.as_array()?.iter().enumerate() {
        let text = item.spelled(arena).in_item(index)?;
        rooted = rooted.or(text.first().map(|&first| first == b'/'));
        for part in text.split(|&byte| byte == b'/') {
            match (part, parts.last()) {
                (b"" | b".", _) => {}
                (b"..", None) if rooted == Some(true) => {}
                (b"..", Some(Value::String(last))) if *last != b".." => _ = parts.pop(),
                _ => parts.push(Value::String(part)),
            }
            arena.check()?;
        }
    }
    match (rooted, parts.is_empty()) {
        (Some(true), true) => return Ok(Value::str("/")),
        (Some(false), true) => return Ok(Value::str(".")),
        (Some(true), false) => parts.insert(0, Value::str("")),
        _ => {}
    }
    strings::join(arena, Value::Array(parts.into_bump_slice()), Some(b"/"))
}

pub fn filepath_split<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let path = target.spelled(arena)?;
    let (folder, name) = path.split_at(memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1));
    Ok(arena.array([Value::String(folder), Value::String(name)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::on;

    #[test]
    fn joined_paths_are_cleaned() {
        for (parts, path) in [
            (r#"["", ""]"#, ""),
            (r#"["a", ".."]"#, "."),
            (r#"["", "/..", "a//b/", "."]"#, "/a/b"),
            (r#"["..", "a", "../../b"]"#, "../../b"),
            (r#"["/"]"#, "/"),
        ] {
            assert_eq!(on(parts, filepath_join), format!("{path:?}"));
        }
    }
}
