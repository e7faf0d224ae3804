//! Lists, options and pairs as records.

use pipesmith_core::{Arena, Value};

use crate::{Fit, Record, Unfit, is_absent};

fn item<T: Record>(value: Value<'_>, index: usize) -> Fit<T> {
    T::from_value(value).map_err(|unfit| unfit.within(&index))
}

pub(crate) fn list<T: Record>(value: Value<'_>) -> Fit<Vec<T>> {
    let Value::Array(values) = value else { return Err(Unfit::expected("array", value)) };
    let mut items = Vec::with_capacity(values.len());
    for (index, value) in values.iter().enumerate() {
        items.push(item(*value, index)?);
    }
    Ok(items)
}

impl<T: Record> Record for Vec<T> {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        T::list_from_value(value)
    }

    fn to_value<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        arena.array(self.iter().map(|item| item.to_value(arena)))
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        for (index, item) in self.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            item.write_json(out);
        }
        out.push(b']');
    }
}

impl<T: Record> Record for Option<T> {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        if is_absent(value) { Ok(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        self.as_ref().map_or(Value::Null, |inner| inner.to_value(arena))
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        match self {
            Some(inner) => inner.write_json(out),
            None => ().write_json(out),
        }
    }
}

impl<K: Record, V: Record> Record for (K, V) {
    fn from_value(value: Value<'_>) -> Fit<Self> {
        match value {
            Value::Array(&[key, value]) => Ok((item(key, 0)?, item(value, 1)?)),
            other => Err(Unfit::expected("an array of a key and a value", other)),
        }
    }

    fn to_value<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        arena.array([self.0.to_value(arena), self.1.to_value(arena)])
    }

    fn write_json(&self, out: &mut Vec<u8>) {
        out.push(b'[');
        self.0.write_json(out);
        out.push(b',');
        self.1.write_json(out);
        out.push(b']');
    }
}
