//! Applies a schema's rules to a value.

use std::collections::HashSet;
use std::fmt::Arguments;

use pipesmith_core::{Entry, Result, Value, bail};
use pipesmith_dialects::json_schema::{Counted, Node, PatternId, Rule, canonical};

use crate::{Schema, formats};

const MAX_FAULTS: usize = 100;

pub(crate) fn faults(schema: &Schema, document: Value) -> Result<Vec<String>> {
    let mut validation =
        Validation { schema, path: Vec::new(), hops: 0, failed: false, faults: Some(Vec::new()) };
    validation.node(0, document)?;
    Ok(validation.faults.unwrap_or_default())
}

struct Validation<'s, 'a> {
    schema: &'s Schema,
    path: Vec<Segment<'a>>,
    /// How many nodes are being applied, one within another, to the current value.
    hops: usize,
    failed: bool,
    /// `None` while a value is only being tried against a node.
    faults: Option<Vec<String>>,
}

enum Segment<'a> {
    Key(&'a [u8]),
    Index(usize),
}

impl<'a> Validation<'_, 'a> {
    fn require(&mut self, holds: bool, fault: Arguments) {
        if holds {
            return;
        }
        self.failed = true;
        if let Some(faults) = self.faults.as_mut().filter(|faults| faults.len() < MAX_FAULTS) {
            let segments = self.path.iter().map(|segment| match segment {
                Segment::Key(key) => String::from_utf8_lossy(key),
                Segment::Index(index) => index.to_string().into(),
            });
            let path =
                if self.path.is_empty() { "(root)".into() } else { segments.collect::<Vec<_>>().join(".") };
            faults.push(format!("{path} {fault}"));
        }
    }

    fn node(&mut self, node: Node, value: Value<'a>) -> Result<()> {
        self.hops += 1;
        if self.hops > self.schema.nodes.len() {
            bail!("the schema's references go round in a circle");
        }
        for rule in &self.schema.nodes[node] {
            if self.failed && self.faults.is_none() {
                break;
            }
            self.rule(rule, value)?;
        }
        self.hops -= 1;
        Ok(())
    }

    fn within(&mut self, segment: Segment<'a>, node: Node, value: Value<'a>) -> Result<()> {
        let hops = std::mem::take(&mut self.hops);
        self.path.push(segment);
        self.node(node, value)?;
        self.path.pop();
        self.hops = hops;
        Ok(())
    }

    fn fits(&self, node: Node, value: Value<'a>, hops: usize) -> Result<bool> {
        let mut trial =
            Validation { schema: self.schema, path: Vec::new(), hops, failed: false, faults: None };
        trial.node(node, value).map(|()| !trial.failed)
    }

    /// How many of `nodes` the value fits, counting no further than `enough`.
    fn fitting(&self, nodes: &[Node], value: Value<'a>, enough: usize) -> Result<usize> {
        let outcomes = nodes.iter().map(|&node| self.fits(node, value, self.hops).map(usize::from));
        outcomes.filter(|outcome| !matches!(outcome, Ok(0))).take(enough).sum()
    }

    fn rule(&mut self, rule: &Rule, value: Value<'a>) -> Result<()> {
        match rule {
            Rule::Never => self.require(false, format_args!("is not allowed")),
            Rule::Reference(node) => self.node(*node, value)?,
            Rule::Types(types) => {
                let given = type_of(value);
                if !types.iter().any(|&wanted| wanted == given || (wanted, given) == ("number", "integer")) {
                    self.require(
                        false,
                        format_args!("invalid type. expected: {}, given: {given}", types.join(" or ")),
                    );
                }
            }
            Rule::Among(allowed) if allowed.contains(&canonical(value)?) => {}
            Rule::Among(allowed) => {
                self.require(false, format_args!("must be one of: {}", allowed.join(", ")))
            }
            Rule::AllOf(nodes) => nodes.iter().try_for_each(|&node| self.node(node, value))?,
            Rule::AnyOf(nodes) => {
                self.require(self.fitting(nodes, value, 1)? == 1, format_args!("must fit a schema of anyOf"))
            }
            Rule::OneOf(nodes) => {
                self.require(
                    self.fitting(nodes, value, 2)? == 1,
                    format_args!("must fit exactly one schema of oneOf"),
                );
            }
            Rule::Not(node) => self.require(
                !self.fits(*node, value, self.hops)?,
                format_args!("must not fit the schema of not"),
            ),
            Rule::If { condition, then, otherwise } => {
                let branch = if self.fits(*condition, value, self.hops)? { then } else { otherwise };
                branch.map_or(Ok(()), |node| self.node(node, value))?;
            }
            Rule::AtLeast(counted, limit) | Rule::AtMost(counted, limit) => {
                if let Some((count, noun)) = count(*counted, value) {
                    let (holds, bound) = if let Rule::AtLeast(..) = rule {
                        (count >= *limit, "least")
                    } else {
                        (count <= *limit, "most")
                    };
                    self.require(holds, format_args!("must have at {bound} {limit} {noun}"));
                }
            }
            _ => match value {
                Value::Array(items) => self.array(rule, items)?,
                Value::Object(entries) => self.object(rule, entries)?,
                Value::String(text) | Value::Bytes(text) => self.string(rule, text),
                Value::Int(_) | Value::Uint(_) | Value::Float(_) | Value::Number(_) => {
                    self.number(rule, value)
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn number(&mut self, rule: &Rule, value: Value) {
        let number = || value.as_float().unwrap_or(f64::NAN);
        match *rule {
            Rule::Minimum { limit, exclusive: true } => {
                self.require(number() > limit, format_args!("must be above {limit}"))
            }
            Rule::Minimum { limit, .. } => {
                self.require(number() >= limit, format_args!("must be at least {limit}"))
            }
            Rule::Maximum { limit, exclusive: true } => {
                self.require(number() < limit, format_args!("must be below {limit}"))
            }
            Rule::Maximum { limit, .. } => {
                self.require(number() <= limit, format_args!("must be at most {limit}"))
            }
            Rule::MultipleOf(factor) => {
                self.require(is_multiple(number(), factor), format_args!("must be a multiple of {factor}"))
            }
            _ => {}
        }
    }

    fn string(&mut self, rule: &Rule, text: &[u8]) {
        match rule {
            Rule::Pattern(pattern) => {
                self.require(self.matches(*pattern, text), format_args!("does not match the pattern"))
            }
            Rule::Format(format) => {
                let holds = formats::fits(format, &String::from_utf8_lossy(text));
                self.require(holds, format_args!("does not match format '{}'", format.escape_ascii()));
            }
            _ => {}
        }
    }

    fn array(&mut self, rule: &Rule, items: &[Value<'a>]) -> Result<()> {
        match rule {
            Rule::Items { leading, rest } => {
                let nodes = leading.iter().chain(rest.iter().cycle());
                for (index, (&item, &node)) in items.iter().zip(nodes).enumerate() {
                    self.within(Segment::Index(index), node, item)?;
                }
            }
            Rule::Contains(node) => {
                let found = items
                    .iter()
                    .map(|&item| self.fits(*node, item, 0))
                    .find(|fits| !matches!(fits, Ok(false)));
                self.require(
                    found.unwrap_or(Ok(false))?,
                    format_args!("must have an item that fits contains"),
                );
            }
            Rule::UniqueItems => {
                let distinct = items.iter().copied().map(canonical).collect::<Result<HashSet<_>>>()?;
                self.require(distinct.len() == items.len(), format_args!("must not repeat an item"));
            }
            _ => {}
        }
        Ok(())
    }

    fn object(&mut self, rule: &Rule, entries: &'a [Entry<'a>]) -> Result<()> {
        let object = Value::Object(entries);
        match rule {
            Rule::Required(keys) => {
                for key in keys.iter().filter(|key| object.get(key).is_none()) {
                    self.require(false, format_args!("{} is required", String::from_utf8_lossy(key)));
                }
            }
            Rule::Properties { named, matching, rest } => {
                for &Entry { key, value } in entries {
                    let by_name = named
                        .binary_search_by(|(name, _)| name[..].cmp(key))
                        .ok()
                        .map(|index| named[index].1);
                    let by_pattern = matching.iter().filter(|(pattern, _)| self.matches(*pattern, key));
                    let by_pattern: Vec<Node> = by_pattern.map(|&(_, node)| node).collect();
                    for node in
                        by_name.or(rest.filter(|_| by_pattern.is_empty())).into_iter().chain(by_pattern)
                    {
                        self.within(Segment::Key(key), node, value)?;
                    }
                }
            }
            Rule::PropertyNames(node) => {
                entries.iter().try_for_each(|entry| {
                    self.within(Segment::Key(entry.key), *node, Value::String(entry.key))
                })?;
            }
            Rule::Dependency(key, node) if object.get(key).is_some() => self.node(*node, object)?,
            _ => {}
        }
        Ok(())
    }

    fn matches(&self, pattern: PatternId, text: &[u8]) -> bool {
        self.schema.patterns[pattern].is_match(text)
    }
}

fn type_of(value: Value) -> &'static str {
    match value.numeric() {
        Value::Bool(_) => "boolean",
        Value::Float(float) if float.fract() != 0.0 => "number",
        Value::Int(_) | Value::Uint(_) | Value::Float(_) => "integer",
        Value::Bytes(_) | Value::Timestamp(_) => "string",
        other => other.type_name(),
    }
}

fn count(counted: Counted, value: Value) -> Option<(usize, &'static str)> {
    match (counted, value) {
        (Counted::Characters, Value::String(text) | Value::Bytes(text)) => {
            Some((String::from_utf8_lossy(text).chars().count(), "characters"))
        }
        (Counted::Items, Value::Array(items)) => Some((items.len(), "items")),
        (Counted::Properties, Value::Object(entries)) => Some((entries.len(), "properties")),
        _ => None,
    }
}

/// Decimal fractions are inexact in binary, so their quotient may be a few roundings from whole.
fn is_multiple(number: f64, factor: f64) -> bool {
    if factor.fract() == 0.0 {
        return number % factor == 0.0;
    }
    let quotient = number / factor;
    (quotient - quotient.round()).abs() <= quotient.abs() * 2.0 * f64::EPSILON
}
