//! `parse_yaml`.

use std::collections::{BTreeMap, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarKind, ScanError};
use pipesmith_core::{Arena, Entry, Error, Result, Value, bail, error, limits};

use crate::scalar;

pub fn parse_yaml<'a>(arena: &'a Arena, target: Value<'a>) -> Result<Value<'a>> {
    let text = str::from_utf8(target.as_text()?).map_err(|_| error!("not valid YAML: it is not UTF-8"))?;
    let mut options = Options::default();
    options.flow_nesting_limit = limits::MAX_JSON_DEPTH;
    options.block_nesting_limit = limits::MAX_JSON_DEPTH;
    let parser = Parser::new_from_str_with_options(text.trim_start_matches('\u{feff}'), options);
    let mut events = parser.map(|event| event.map(|(event, _)| event).map_err(|cause| fault(&cause)));
    let document = Reader { arena, events: &mut events, anchors: HashMap::new() }.node(0);
    let document = document.map_err(|cause| cause.context("not valid YAML"))?.unwrap_or(Value::Null);
    // Aliases let a short text stand for a vast document.
    document.check_extent().map(|()| document)
}

fn fault(cause: &ScanError) -> Error {
    if matches!(cause.kind(), ErrorKind::RecursionLimitExceeded) { too_deep() } else { error!("{cause}") }
}

fn too_deep() -> Error {
    error!("it is nested more than {} levels deep", limits::MAX_JSON_DEPTH)
}

struct Reader<'a, 'e> {
    arena: &'a Arena,
    events: &'e mut dyn Iterator<Item = Result<Event<'a>>>,
    anchors: HashMap<usize, Value<'a>>,
}

impl<'a> Reader<'a, '_> {
    /// `None` at the end of a collection or of the text.
    fn node(&mut self, depth: usize) -> Result<Option<Value<'a>>> {
        if depth > limits::MAX_JSON_DEPTH {
            return Err(too_deep());
        }
        self.arena.check()?;
        while let Some(event) = self.events.next() {
            let (anchor, value) = match event? {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    let tag = tag.as_ref().map(|tag| tag.core_suffix().unwrap_or(tag.suffix()));
                    (anchor_id, self.scalar(&value, style.kind() == ScalarKind::Plain, tag)?)
                }
                Event::SequenceStart { anchor_id, .. } => (anchor_id, self.sequence(depth + 1)?),
                Event::MappingStart { anchor_id, .. } => (anchor_id, self.mapping(depth + 1)?),
                Event::Alias { anchor_id, .. } => {
                    let value = self
                        .anchors
                        .get(&anchor_id)
                        .ok_or_else(|| error!("an anchor's value contains itself"))?;
                    return Ok(Some(*value));
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. } => break,
                _ => continue,
            };
            self.anchors.insert(anchor, value);
            return Ok(Some(value));
        }
        Ok(None)
    }

    fn scalar(&self, text: &str, plain: bool, tag: Option<&str>) -> Result<Value<'a>> {
        let resolved = || scalar::resolve(text, self.arena);
        match tag {
            None if plain => Ok(resolved().unwrap_or_else(|| self.arena.string(text.as_bytes()))),
            Some("binary") => {
                let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                Ok(self.arena.string(&bytes.map_err(|_| error!("a !!binary value is not base64"))?))
            }
            Some(tag @ ("null" | "bool" | "int" | "float" | "timestamp")) => match (tag, resolved()) {
                ("int", Some(int @ (Value::Int(_) | Value::Uint(_)))) => Ok(int),
                ("float", Some(number)) => number.as_float().map(Value::Float),
                (_, Some(value)) if value.type_name() == tag => Ok(value),
                _ => bail!("`{text}` is not a !!{tag}"),
            },
            _ => Ok(self.arena.string(text.as_bytes())),
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Value<'a>> {
        let mut items = self.arena.vec(0);
        while let Some(item) = self.node(depth)? {
            items.push(item);
        }
        Ok(Value::Array(items.into_bump_slice()))
    }

    fn mapping(&mut self, depth: usize) -> Result<Value<'a>> {
        let mut members = BTreeMap::new();
        while let Some(key) = self.node(depth)? {
            if let Value::Array(_) | Value::Object(_) = key {
                bail!("a key is an {}", key.type_name());
            }
            let key = key.to_text(self.arena)?;
            if members.insert(key, self.node(depth)?.unwrap_or(Value::Null)).is_some() {
                bail!("the key `{}` appears twice", String::from_utf8_lossy(key));
            }
        }
        if let Some(merged) = members.remove(&b"<<"[..]) {
            for source in merged.as_array().unwrap_or(&[merged]) {
                for entry in source.as_object().map_err(|cause| cause.context("<<"))? {
                    members.entry(entry.key).or_insert(entry.value);
                }
            }
        }
        Ok(self.arena.object(members.into_iter().map(|(key, value)| Entry::new(key, value))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_json(yaml: &str) -> Result<String> {
        let arena = Arena::new();
        Ok(String::from_utf8_lossy(parse_yaml(&arena, Value::str(yaml))?.to_text(&arena)?).into_owned())
    }

    #[test]
    fn resolves_scalars_and_merges() {
        assert_eq!(
            as_json("[0x1f, 010, 1_000, 1e3, yes, ~, '1', !!str 2, !!binary aGk=, 2030-1-2]").unwrap(),
            r#"[31,8,1000,1000,"yes",null,"1","2","hi","2030-01-02T00:00:00Z"]"#
        );
        assert_eq!(
            as_json("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}").unwrap(),
            r#"{"a":{"x":1,"y":2},"b":{"x":1,"y":3}}"#
        );
        assert_eq!(as_json("# nothing").unwrap(), "null");
    }

    #[test]
    fn nests_as_deep_as_json_does() {
        let test = || {
            for (open, close) in [("[", "]"), ("- ", "")] {
                let nested = |depth| as_json(&(open.repeat(depth) + "1" + &close.repeat(depth)));
                assert!(nested(1_000).is_ok());
                assert!(nested(100_000).unwrap_err().as_str().ends_with("more than 1000 levels deep"));
            }
        };
        std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(test).unwrap().join().unwrap();
    }

    #[test]
    fn refuses_what_has_no_value() {
        for yaml in ["a: 1\na: 2", "a: [", "&a [*a]", "!!int x", "{[1]: 2}"] {
            assert!(as_json(yaml).is_err(), "{yaml}");
        }
    }
}
