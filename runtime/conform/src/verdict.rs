//! Decides whether a value fits, and says where it doesn't. It never repeats a value, which may be a secret.

use pipesmith_core::{Error, Value, error};

use crate::shape::{Member, Shape, integer};

pub(crate) struct Unfit<'s> {
    /// From the inside out.
    path: Vec<String>,
    expected: &'s Shape,
    found: &'static str,
}

pub(crate) fn fit<'s>(shape: &'s Shape, value: Value) -> Result<(), Unfit<'s>> {
    let unfit = |found| Unfit { path: Vec::new(), expected: shape, found };
    let in_range = |holds: bool| if holds { Ok(()) } else { Err(unfit("a number out of its range")) };
    match (shape, value) {
        (Shape::Null | Shape::Option(_), Value::Null | Value::Nothing | Value::Deleted)
        | (Shape::Bool, Value::Bool(_))
        | (Shape::String, Value::String(_) | Value::Timestamp(_)) => Ok(()),
        (Shape::Option(inner), _) => fit(inner, value),
        (
            Shape::Integer { min, max, .. },
            Value::Int(_) | Value::Uint(_) | Value::Float(_) | Value::Number(_),
        ) => in_range((*min..=*max).contains(&whole(value).ok_or_else(|| unfit("a fraction"))?)),
        (Shape::Float { max, .. }, Value::Int(_) | Value::Uint(_) | Value::Float(_) | Value::Number(_)) => {
            in_range(value.as_float().is_ok_and(|number| number.abs() <= *max))
        }
        (Shape::List(item), Value::Array(items)) => {
            items.iter().enumerate().try_for_each(|(index, each)| fit_at(&index, item, *each))
        }
        (Shape::Pair(first, second), Value::Array(&[key, value])) => {
            fit_at(&0, first, key).and_then(|()| fit_at(&1, second, value))
        }
        (Shape::Object(properties), Value::Object(_)) => properties.members.iter().try_for_each(|member| {
            fit_at(&member.name, member.shape, value.get(member.name.as_bytes()).unwrap_or(Value::Nothing))
        }),
        (Shape::Tagged(variants), Value::String(name)) => {
            fit_variant(variants, name, Value::Nothing).unwrap_or_else(|| Err(unfit("another name")))
        }
        (Shape::Tagged(variants), Value::Object([entry])) => {
            fit_variant(variants, entry.key, entry.value).unwrap_or_else(|| Err(unfit("another name")))
        }
        (Shape::Untagged(variants), _) if variants.iter().any(|each| fit(each.shape, value).is_ok()) => {
            Ok(())
        }
        (_, Value::Nothing | Value::Deleted) => Err(unfit("no value")),
        _ => Err(unfit(value.type_name())),
    }
}

#[inline]
fn fit_at<'s>(segment: &dyn ToString, shape: &'s Shape, value: Value) -> Result<(), Unfit<'s>> {
    fit(shape, value).map_err(|mut unfit| {
        unfit.path.push(segment.to_string());
        unfit
    })
}

fn fit_variant<'s>(variants: &'s [Member], name: &[u8], payload: Value) -> Option<Result<(), Unfit<'s>>> {
    let variant = variants.iter().find(|variant| variant.name.as_bytes() == name)?;
    Some(fit_at(&variant.name, variant.shape, payload))
}

/// Arithmetic gives floats, so a whole one counts: it is written without a point.
fn whole(number: Value) -> Option<i128> {
    match number {
        Value::Int(number) => Some(number.into()),
        Value::Uint(number) => Some(number.into()),
        Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
        Value::Number(text) => integer(text),
        _ => None,
    }
}

fn describe(shape: &Shape) -> String {
    match shape {
        Shape::Null => "null".into(),
        Shape::Bool => "bool".into(),
        Shape::Integer { name, .. } | Shape::Float { name, .. } => (*name).into(),
        Shape::String => "string".into(),
        Shape::Option(inner) => describe(inner),
        Shape::List(_) => "array".into(),
        Shape::Pair(..) => "an array of a key and a value".into(),
        Shape::Object(_) => "object".into(),
        Shape::Tagged(variants) | Shape::Untagged(variants) => {
            let names: Vec<_> = variants.iter().map(|variant| variant.name).collect();
            format!("one of the variants `{}`", names.join("`, `"))
        }
    }
}

impl From<Unfit<'_>> for Error {
    #[cold]
    fn from(Unfit { mut path, expected, found }: Unfit) -> Self {
        let error = error!("expected {}, found {found}", describe(expected));
        path.reverse();
        if path.is_empty() { error } else { error.context(format_args!("field `{}`", path.join("."))) }
    }
}
