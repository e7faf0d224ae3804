//! The functions that jaq leaves to the type of its values.

use jaq_core::native::{self, Filter, Fun, bome, unary, v};
use jaq_core::{Error, RunPtr, ValR};
use jaq_json::Val;
use jaq_std::ValT as _;
use pipesmith_core::{Arena, json};

use crate::budget::Data;
use crate::convert::to_jaq;
use crate::value::Json;

pub fn all() -> impl Iterator<Item = Fun<Data>> {
    let natives: [Filter<RunPtr<Data>>; 6] = [
        ("tojson", v(0), |(_, value)| bome(value.to_json().map_err(Error::str))),
        ("fromjson", v(0), |(_, value)| bome(from_json(&value))),
        ("length", v(0), |(_, value)| bome(length(value))),
        ("has", v(1), |call| unary(call, has)),
        ("contains", v(1), |call| unary(call, |whole: Json, part| Ok(contains(&whole.0, &part.0).into()))),
        ("indices", v(1), |call| unary(call, indices)),
    ];
    natives.into_iter().map(native::run::<Data>)
}

fn from_json(text: &Json) -> ValR<Json> {
    let text = text.try_as_utf8_bytes()?;
    Arena::with(|arena| json::parse(text, arena).map(to_jaq)).map(Json).map_err(Error::str)
}

fn length(value: Json) -> ValR<Json> {
    match &value.0 {
        Val::Null => Ok(0_usize.into()),
        Val::Num(_) if value < 0_usize.into() => -value,
        Val::Num(_) => Ok(value),
        Val::TStr(text) | Val::BStr(text) => Ok(String::from_utf8_lossy(text).chars().count().into()),
        Val::Arr(items) => Ok(items.len().into()),
        Val::Obj(map) => Ok(map.len().into()),
        Val::Bool(_) => Err(Error::typ(value, "something with a length")),
    }
}

fn has(container: Json, key: Json) -> ValR<Json> {
    match (&container.0, key.as_f64()) {
        (Val::Null, _) => Ok(false.into()),
        (Val::Obj(map), _) if key.is_utf8_str() => Ok(map.contains_key(&key.0).into()),
        (Val::Arr(items), Some(index)) => Ok((0.0..items.len() as f64).contains(&index).into()),
        _ => Err(Error::index(container, key)),
    }
}

fn contains(whole: &Val, part: &Val) -> bool {
    match (whole, part) {
        (Val::TStr(whole), Val::TStr(part)) => memchr::memmem::find(whole, part).is_some(),
        (Val::Arr(whole), Val::Arr(parts)) => {
            parts.iter().all(|part| whole.iter().any(|item| contains(item, part)))
        }
        (Val::Obj(whole), Val::Obj(parts)) => {
            parts.iter().all(|(key, part)| whole.get(key).is_some_and(|item| contains(item, part)))
        }
        _ => whole == part,
    }
}

fn indices(whole: Json, part: Json) -> ValR<Json> {
    let chars = |text: &[u8]| String::from_utf8_lossy(text).chars().collect::<Vec<_>>();
    match (&whole.0, &part.0) {
        (Val::Null, _) => Ok(whole),
        (Val::TStr(whole), Val::TStr(part)) => Ok(starts_of(&chars(whole), &chars(part))),
        (Val::Arr(whole), Val::Arr(part)) => Ok(starts_of(whole, part)),
        (Val::Arr(whole), item) => Ok(starts_of(whole, std::slice::from_ref(item))),
        _ => Err(Error::index(whole, part)),
    }
}

fn starts_of<T: PartialEq>(whole: &[T], part: &[T]) -> Json {
    let windows = whole.windows(part.len().max(1)).enumerate();
    windows.filter(|(_, window)| *window == part).map(|(start, _)| Json::from(start)).collect()
}
