//! JSON Schema, drafts 4, 6 and 7, compiled to lists of rules.

use std::collections::HashMap;

use pipesmith_core::{Arena, Entry, Result, Value, bail, error, json, number, path};

/// A schema and all the schemas within it. The first node is the root.
#[derive(Default)]
pub struct Rules {
    pub nodes: Vec<Vec<Rule>>,
    /// Regular expressions, which are known to be valid.
    pub patterns: Vec<Vec<u8>>,
}

/// An index into [`Rules::nodes`].
pub type Node = usize;
/// An index into [`Rules::patterns`].
pub type PatternId = usize;

pub enum Rule {
    Never,
    Reference(Node),
    Types(Vec<&'static str>),
    /// The allowed values, each as JSON.
    Among(Vec<String>),
    AllOf(Vec<Node>),
    AnyOf(Vec<Node>),
    OneOf(Vec<Node>),
    Not(Node),
    If {
        condition: Node,
        then: Option<Node>,
        otherwise: Option<Node>,
    },
    Minimum {
        limit: f64,
        exclusive: bool,
    },
    Maximum {
        limit: f64,
        exclusive: bool,
    },
    MultipleOf(f64),
    AtLeast(Counted, usize),
    AtMost(Counted, usize),
    Pattern(PatternId),
    Format(Vec<u8>),
    Items {
        leading: Vec<Node>,
        rest: Option<Node>,
    },
    Contains(Node),
    UniqueItems,
    Required(Vec<Vec<u8>>),
    /// `named` is sorted by name.
    Properties {
        named: Vec<(Vec<u8>, Node)>,
        matching: Vec<(PatternId, Node)>,
        rest: Option<Node>,
    },
    PropertyNames(Node),
    /// A schema for objects that have this key.
    Dependency(Vec<u8>, Node),
}

#[derive(Clone, Copy)]
pub enum Counted {
    Characters,
    Items,
    Properties,
}

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

impl Rules {
    pub fn parse(text: &[u8]) -> Result<Self> {
        let arena = Arena::new();
        json::parse(text, &arena)
            .and_then(|root| compile(root, &arena))
            .map_err(|cause| cause.context("invalid JSON Schema"))
    }
}

fn compile<'a>(root: Value<'a>, arena: &'a Arena) -> Result<Rules> {
    let mut compiler =
        Compiler { arena, root, rules: Rules::default(), referred: HashMap::new(), pending: Vec::new() };
    compiler.reference(b"#")?;
    while let Some((node, schema)) = compiler.pending.pop() {
        compiler.rules.nodes[node] = compiler.rules_of(schema)?;
    }
    Ok(compiler.rules)
}

struct Compiler<'a> {
    arena: &'a Arena,
    root: Value<'a>,
    rules: Rules,
    referred: HashMap<&'a [u8], Node>,
    /// Schemas that have a node and no rules yet. Working from a list lets references form cycles.
    pending: Vec<(Node, Value<'a>)>,
}

impl<'a> Compiler<'a> {
    fn add(&mut self, rules: Vec<Rule>) -> Node {
        self.rules.nodes.push(rules);
        self.rules.nodes.len() - 1
    }

    fn node(&mut self, schema: Value<'a>) -> Node {
        let node = self.add(Vec::new());
        self.pending.push((node, schema));
        node
    }

    fn nodes(&mut self, schemas: Value<'a>) -> Result<Vec<Node>> {
        Ok(schemas.as_array()?.iter().map(|&schema| self.node(schema)).collect())
    }

    fn child(&mut self, schema: Value<'a>, keyword: &str) -> Option<Node> {
        schema.get(keyword.as_bytes()).map(|child| self.node(child))
    }

    fn pattern(&mut self, pattern: &[u8]) -> Result<PatternId> {
        crate::regex::parse(pattern)?;
        self.rules.patterns.push(pattern.to_vec());
        Ok(self.rules.patterns.len() - 1)
    }

    fn reference(&mut self, target: &'a [u8]) -> Result<Node> {
        if let Some(&node) = self.referred.get(target) {
            return Ok(node);
        }
        let text = String::from_utf8_lossy(target);
        let schema = self.resolve(&text);
        let node = self.node(
            schema.ok_or_else(|| error!("`{text}` is not in this schema; copy it into `definitions`"))?,
        );
        self.referred.insert(target, node);
        Ok(node)
    }

    fn resolve(&self, target: &str) -> Option<Value<'a>> {
        let (document, pointer) = target.split_once('#').unwrap_or((target, ""));
        if !pointer.is_empty() && !pointer.starts_with('/') {
            return identified(self.root, &format!("#{pointer}"));
        }
        let document = if document.is_empty() { self.root } else { identified(self.root, document)? };
        pointer.split('/').skip(1).try_fold(document, |value, segment| {
            let segment = segment.replace("~1", "/").replace("~0", "~");
            path::find(value, &[&crate::url::unescape(segment.as_bytes()).ok()?], self.arena)
        })
    }

    fn rules_of(&mut self, schema: Value<'a>) -> Result<Vec<Rule>> {
        let entries = match schema {
            Value::Bool(allowed) => return Ok(if allowed { vec![] } else { vec![Rule::Never] }),
            Value::Object(entries) => entries,
            other => bail!("a schema is an object or a bool, not {}", other.type_name()),
        };
        // These drafts ignore whatever is beside a reference.
        if let Some(target) = schema.get(b"$ref") {
            return Ok(vec![Rule::Reference(self.reference(target.as_text()?)?)]);
        }
        let mut rules = Vec::new();
        for &Entry { key, value } in entries {
            rules.extend(
                self.rule(key, value, schema).map_err(|cause| cause.context(String::from_utf8_lossy(key)))?,
            );
        }
        rules.extend(self.properties(schema)?);
        rules.sort_by_key(|rule| !matches!(rule, Rule::Types(_)));
        Ok(rules)
    }

    fn rule(&mut self, keyword: &[u8], value: Value<'a>, schema: Value<'a>) -> Result<Option<Rule>> {
        let flagged = |keyword: &[u8]| matches!(schema.get(keyword), Some(Value::Bool(true)));
        Ok(Some(match (keyword, value) {
            (b"type", Value::Array(names)) => {
                Rule::Types(names.iter().copied().map(type_name).collect::<Result<_>>()?)
            }
            (b"type", _) => Rule::Types(vec![type_name(value)?]),
            (b"const", _) => among(&[value])?,
            (b"enum", _) => among(value.as_array()?)?,
            (b"allOf", _) => Rule::AllOf(self.nodes(value)?),
            (b"anyOf", _) => Rule::AnyOf(self.nodes(value)?),
            (b"oneOf", _) => Rule::OneOf(self.nodes(value)?),
            (b"not", _) => Rule::Not(self.node(value)),
            (b"if", _) => Rule::If {
                condition: self.node(value),
                then: self.child(schema, "then"),
                otherwise: self.child(schema, "else"),
            },
            (b"exclusiveMinimum" | b"exclusiveMaximum", Value::Bool(_)) => return Ok(None),
            (b"minimum", _) => {
                Rule::Minimum { limit: value.as_float()?, exclusive: flagged(b"exclusiveMinimum") }
            }
            (b"maximum", _) => {
                Rule::Maximum { limit: value.as_float()?, exclusive: flagged(b"exclusiveMaximum") }
            }
            (b"exclusiveMinimum", _) => Rule::Minimum { limit: value.as_float()?, exclusive: true },
            (b"exclusiveMaximum", _) => Rule::Maximum { limit: value.as_float()?, exclusive: true },
            (b"multipleOf", _) if value.as_float()? <= 0.0 => bail!("must be above 0"),
            (b"multipleOf", _) => Rule::MultipleOf(value.as_float()?),
            (b"minLength", _) => Rule::AtLeast(Counted::Characters, count(value)?),
            (b"maxLength", _) => Rule::AtMost(Counted::Characters, count(value)?),
            (b"minItems", _) => Rule::AtLeast(Counted::Items, count(value)?),
            (b"maxItems", _) => Rule::AtMost(Counted::Items, count(value)?),
            (b"minProperties", _) => Rule::AtLeast(Counted::Properties, count(value)?),
            (b"maxProperties", _) => Rule::AtMost(Counted::Properties, count(value)?),
            (b"pattern", _) => Rule::Pattern(self.pattern(value.as_text()?)?),
            (b"format", _) => Rule::Format(value.as_text()?.to_vec()),
            (b"items", Value::Array(_)) => {
                Rule::Items { leading: self.nodes(value)?, rest: self.child(schema, "additionalItems") }
            }
            (b"items", _) => Rule::Items { leading: Vec::new(), rest: Some(self.node(value)) },
            (b"contains", _) => Rule::Contains(self.node(value)),
            (b"uniqueItems", _) if value.as_bool()? => Rule::UniqueItems,
            (b"required", _) => required(value)?,
            (b"propertyNames", _) => Rule::PropertyNames(self.node(value)),
            (b"dependencies", _) => self.dependencies(value)?,
            _ => return Ok(None),
        }))
    }

    fn properties(&mut self, schema: Value<'a>) -> Result<Option<Rule>> {
        let members = |keyword: &str| {
            schema
                .get(keyword.as_bytes())
                .map_or(Ok(&[][..]), Value::as_object)
                .map_err(|cause| cause.context(keyword))
        };
        let named: Vec<_> =
            members("properties")?.iter().map(|entry| (entry.key.to_vec(), self.node(entry.value))).collect();
        let mut matching = Vec::new();
        for entry in members("patternProperties")? {
            matching.push((self.pattern(entry.key)?, self.node(entry.value)));
        }
        let rest = self.child(schema, "additionalProperties");
        let any = !named.is_empty() || !matching.is_empty() || rest.is_some();
        Ok(any.then_some(Rule::Properties { named, matching, rest }))
    }

    fn dependencies(&mut self, dependencies: Value<'a>) -> Result<Rule> {
        let mut rules = Vec::new();
        for &Entry { key, value } in dependencies.as_object()? {
            let node =
                if let Value::Array(_) = value { self.add(vec![required(value)?]) } else { self.node(value) };
            rules.push(Rule::Dependency(key.to_vec(), node));
        }
        Ok(Rule::Reference(self.add(rules)))
    }
}

/// The schema within `value` whose `$id` is `id`, or ends with it as a relative address.
fn identified<'a>(value: Value<'a>, id: &str) -> Option<Value<'a>> {
    if let Some(Value::String(own)) = value.get(b"$id").or_else(|| value.get(b"id"))
        && let Some(base) = own.strip_suffix(b"#").unwrap_or(own).strip_suffix(id.as_bytes())
        && (base.is_empty() || base.ends_with(b"/") || id.starts_with(['/', '#']))
    {
        return Some(value);
    }
    match value {
        Value::Array(items) => items.iter().find_map(|&item| identified(item, id)),
        Value::Object(entries) => entries.iter().find_map(|entry| identified(entry.value, id)),
        _ => None,
    }
}

fn type_name(name: Value) -> Result<&'static str> {
    let name = String::from_utf8_lossy(name.as_text()?);
    TYPES
        .into_iter()
        .find(|known| *known == name)
        .ok_or_else(|| error!("`{name}` is not one of {}", TYPES.join(", ")))
}

fn count(value: Value) -> Result<usize> {
    match value.as_float()? {
        count if count >= 0.0 && count.fract() == 0.0 => Ok(count as usize),
        _ => bail!("must be a whole number, 0 or more"),
    }
}

fn required(names: Value) -> Result<Rule> {
    names
        .as_array()?
        .iter()
        .map(|name| Ok(name.as_text()?.to_vec()))
        .collect::<Result<_>>()
        .map(Rule::Required)
}

fn among(values: &[Value]) -> Result<Rule> {
    values.iter().copied().map(canonical).collect::<Result<_>>().map(Rule::Among)
}

/// JSON that is the same for values that a schema counts as equal, such as `1` and `1.0`.
pub fn canonical(value: Value) -> Result<String> {
    let list = |items: Result<Vec<String>>| items.map(|items| items.join(","));
    let mut out = Vec::new();
    match value.numeric() {
        Value::Array(items) => {
            return Ok(format!("[{}]", list(items.iter().copied().map(canonical).collect())?));
        }
        Value::Object(entries) => {
            let member =
                |entry: &Entry| Ok(canonical(Value::String(entry.key))? + ":" + &canonical(entry.value)?);
            return Ok(format!("{{{}}}", list(entries.iter().map(member).collect())?));
        }
        Value::Float(float) => number::write_json_float(float + 0.0, &mut out),
        scalar => json::write(scalar, &mut out)?,
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_keyword_that_is_wrong() {
        for (schema, cause) in [
            (r#"{"items":{"type":"text"}}"#, "type: `text` is not one of"),
            (r#"{"minLength":-1}"#, "minLength: must be a whole number"),
            (r#"{"pattern":"("}"#, "pattern: invalid regular expression"),
            (r#"{"$ref":"other.json"}"#, "`other.json` is not in this schema"),
            (r#"{"not":3}"#, "a schema is an object or a bool"),
        ] {
            let message = Rules::parse(schema.as_bytes()).err().unwrap().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
