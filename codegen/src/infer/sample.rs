//! What the values seen at one place in the records have in common.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub(super) shape: Shape,
    pub(super) nullable: bool,
    /// How many values were seen, nulls included.
    pub(super) count: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Shape {
    #[default]
    Unseen,
    Bool,
    Integer {
        has_negative: bool,
        exceeds_i64: bool,
    },
    Float,
    String,
    List(Box<Sample>),
    Object {
        fields: BTreeMap<String, Sample>,
        seen: usize,
    },
    /// One for each kind of JSON value.
    Mixed(Vec<Sample>),
}

impl Sample {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn add(&mut self, value: &Value) {
        self.count += 1;
        let Some(fresh) = Shape::of(value) else { return self.nullable = true };
        match &self.shape {
            Shape::Unseen => self.shape = fresh.clone(),
            Shape::Mixed(_) => {}
            shape if shape.noun() == fresh.noun() => {}
            _ => self.shape = Shape::Mixed(vec![self.without_null()]),
        }
        match (&mut self.shape, value) {
            (Shape::Mixed(kinds), _) => {
                let known = kinds.iter().position(|kind| kind.shape.noun() == fresh.noun());
                let index = known.unwrap_or_else(|| {
                    kinds.push(Self::default());
                    kinds.len() - 1
                });
                kinds[index].add(value);
            }
            (Shape::List(item), Value::Array(items)) => items.iter().for_each(|value| item.add(value)),
            (Shape::Object { fields, seen }, Value::Object(entries)) => {
                *seen += 1;
                entries.iter().for_each(|(key, value)| fields.entry(key.clone()).or_default().add(value));
            }
            (shape, Value::Number(number)) if number.is_f64() => *shape = Shape::Float,
            (Shape::Integer { has_negative, exceeds_i64 }, Value::Number(number)) => {
                *has_negative |= !number.is_u64();
                *exceeds_i64 |= !number.is_i64();
            }
            _ => {}
        }
    }

    pub(super) fn without_null(&self) -> Self {
        Self { nullable: false, ..self.clone() }
    }
}

impl Shape {
    /// Its kind alone, as before any value is added. Null has none.
    fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Null => return None,
            Value::Bool(_) => Self::Bool,
            Value::Number(number) if number.is_f64() => Self::Float,
            Value::Number(_) => Self::Integer { has_negative: false, exceeds_i64: false },
            Value::String(_) => Self::String,
            Value::Array(_) => Self::List(Box::default()),
            Value::Object(_) => Self::Object { fields: BTreeMap::new(), seen: 0 },
        })
    }

    /// Its kind of JSON value.
    pub(super) fn noun(&self) -> &'static str {
        match self {
            Self::Bool => "flag",
            Self::Integer { .. } | Self::Float => "number",
            Self::String => "text",
            Self::List(_) => "items",
            Self::Object { .. } => "fields",
            Self::Unseen | Self::Mixed(_) => "any",
        }
    }

    pub(super) fn primitive(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Integer { exceeds_i64: false, .. } => "i64",
            Self::Integer { has_negative: false, .. } => "u64",
            Self::Integer { .. } | Self::Float => "f64",
            _ => "string",
        }
    }
}
