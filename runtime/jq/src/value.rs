//! jaq's value with gojq's rules: null stands for an empty container, keys are visited in order, and a
//! whole float is as good as an integer.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{Error, ValR, ValT, ValX};
use jaq_json::{Rc, Val};
use jaq_std::ValT as _;
use pipesmith_core::{Arena, json};

use crate::budget;
use crate::convert::from_jaq;

/// How far past its end an assignment may stretch an array.
const MAX_PADDING: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Json(pub Val);

type Values<T> = Box<dyn Iterator<Item = ValR<T, Json>>>;

fn wrapped(result: ValR<Val>) -> ValR<Json> {
    result.map(Json).map_err(wrap_error)
}

fn wrap_error(error: Error<Val>) -> Error<Json> {
    Error::new(Json(error.into_val()))
}

impl Json {
    pub fn to_json(&self) -> pipesmith_core::Result<Self> {
        let mut text = Vec::new();
        Arena::with(|arena| {
            json::write(from_jaq(&self.0, arena).unwrap_or_else(|limit| budget::abandon(limit)), &mut text)
        })?;
        budget::write(text.len());
        Ok(Self(Val::utf8_str(text)))
    }

    /// A number as an index, which is cut to a whole one.
    fn as_index(&self) -> Val {
        self.as_f64().map_or_else(|| self.0.clone(), |float| Val::from(float as isize))
    }

    fn with_sorted_keys(mut self) -> Val {
        if let Val::Obj(map) = &mut self.0
            && !map.keys().is_sorted()
        {
            Rc::make_mut(map).sort_unstable_keys();
        }
        self.0
    }

    fn check_divisor(&self) -> ValR<(), Self> {
        if self.as_f64() == Some(0.0) { Err(Error::str("cannot divide by zero")) } else { Ok(()) }
    }
}

/// The first result of an update; none deletes.
fn first<'a>(mut results: impl Iterator<Item = ValX<'a, Json>>) -> ValX<'a, Option<Val>, Json> {
    Ok(results.next().transpose()?.map(|result| result.0))
}

impl ValT for Json {
    fn from_num(text: &str) -> ValR<Self> {
        wrapped(Val::from_num(text))
    }

    fn from_map<I: IntoIterator<Item = (Self, Self)>>(entries: I) -> ValR<Self> {
        let entry = |(key, value): (Self, Self)| {
            if key.is_utf8_str() {
                Ok((key.0, budget::keep(value.0)))
            } else {
                Err(Error::typ(key, "an object's key"))
            }
        };
        Ok(Self(budget::container(Val::obj(entries.into_iter().map(entry).collect::<ValR<_, Self>>()?))))
    }

    fn key_values(self) -> Values<(Self, Self)> {
        let entries = self.with_sorted_keys().key_values();
        Box::new(entries.map(|entry| entry.map(|(key, value)| (Self(key), Self(value))).map_err(wrap_error)))
    }

    fn values(self) -> Values<Self> {
        Box::new(self.with_sorted_keys().values().map(wrapped).inspect(|_| budget::spend_steps(1)))
    }

    fn index(self, index: &Self) -> ValR<Self> {
        match self.0 {
            Val::Obj(_) if !index.is_utf8_str() => Err(Error::index(self, index.clone())),
            Val::Arr(_) => wrapped(self.0.index(&index.as_index())),
            _ => wrapped(self.0.index(&index.0)),
        }
    }

    fn range(self, range: Range<&Self>) -> ValR<Self> {
        let (start, end) = (range.start.map(Self::as_index), range.end.map(Self::as_index));
        if let Val::Null = self.0 { Ok(self) } else { wrapped(self.0.range(start.as_ref()..end.as_ref())) }
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        opt: Opt,
        update: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        let update = |value| first(update(Self(value))).transpose();
        match self.with_sorted_keys() {
            Val::Arr(items) => {
                Rc::unwrap_or_clone(items).into_iter().filter_map(update).collect::<Result<_, _>>().map(Self)
            }
            Val::Obj(map) => {
                let entries = Rc::unwrap_or_clone(map).into_iter();
                let entries =
                    entries.filter_map(|(key, value)| Some(update(value)?.map(|value| (key, value))));
                entries.collect::<Result<_, _>>().map(Val::obj).map(Self)
            }
            other => opt.fail(Self(other), |other| Error::typ(other, "an array or object").into()),
        }
    }

    fn map_index<'a, I: Iterator<Item = ValX<'a, Self>>>(
        mut self,
        index: &Self,
        opt: Opt,
        update: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        match (&mut self.0, &index.0) {
            (Val::Null, Val::TStr(_)) => {
                return Self(Val::obj(Default::default())).map_index(index, opt, update);
            }
            (Val::Null, Val::Num(_)) => return Self::from_iter([]).map_index(index, opt, update),
            (Val::Arr(_), Val::Obj(bounds)) => {
                let [start, end] =
                    ["start", "end"].map(|key| bounds.get(&Val::utf8_str(key)).cloned().map(Self));
                return self.map_range(start.as_ref()..end.as_ref(), opt, update);
            }
            (Val::Obj(map), Val::TStr(_)) => {
                let map = Rc::make_mut(map);
                let old = map.get_mut(&index.0).map(std::mem::take).unwrap_or_default();
                match first(update(Self(old)))? {
                    Some(new) => map.insert(index.0.clone(), new),
                    None => map.swap_remove(&index.0),
                };
            }
            (Val::Arr(items), Val::Num(_)) => {
                let (items, index) = (Rc::make_mut(items), index.as_index().as_isize().unwrap_or_default());
                let place = if index < 0 {
                    items.len().checked_add_signed(index)
                } else {
                    Some(index.cast_unsigned())
                };
                let place = place.filter(|&place| place < items.len() + MAX_PADDING);
                let old =
                    place.and_then(|place| items.get_mut(place)).map(std::mem::take).unwrap_or_default();
                match (first(update(Self(old)))?, place) {
                    (Some(new), Some(place)) => {
                        let added = (place + 1).saturating_sub(items.len());
                        budget::stretch(added);
                        items.resize(items.len() + added, Val::Null);
                        items[place] = new;
                    }
                    (Some(_), None) => {
                        return Err(Error::str(format_args!("the index {index} is out of range")).into());
                    }
                    (None, Some(place)) if place < items.len() => drop(items.remove(place)),
                    (None, _) => {}
                }
            }
            _ => return opt.fail(self, |value| Error::index(value, index.clone()).into()),
        }
        Ok(Self(budget::container(self.0)))
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Self>>>(
        self,
        range: Range<&Self>,
        opt: Opt,
        update: impl Fn(Self) -> I,
    ) -> ValX<'a, Self> {
        let Ok(old) = self.clone().range(range.clone()) else {
            return opt.fail(self, |value| Error::typ(value, "an array").into());
        };
        let new = first(update(old))?;
        let (start, end) = (range.start.map(Self::as_index), range.end.map(Self::as_index));
        let spliced =
            self.0.map_range(start.as_ref()..end.as_ref(), opt, |_| new.clone().map(Ok).into_iter());
        Ok(wrapped(jaq_core::unwrap_valr(spliced))?)
    }

    fn as_bool(&self) -> bool {
        self.0.as_bool()
    }

    fn into_string(self) -> Self {
        if self.is_utf8_str() { self } else { self.to_json().unwrap_or_else(|_| Self(self.0.into_string())) }
    }
}

impl jaq_std::ValT for Json {
    fn into_seq<S: FromIterator<Self>>(self) -> Result<S, Self> {
        Ok(self.0.into_seq::<Vec<Val>>().map_err(Self)?.into_iter().map(Self).collect())
    }

    fn is_int(&self) -> bool {
        self.0.is_int()
    }

    fn as_isize(&self) -> Option<isize> {
        self.0
            .as_isize()
            .or_else(|| self.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as isize))
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.as_f64()
    }

    fn is_utf8_str(&self) -> bool {
        self.0.is_utf8_str()
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        self.0.as_bytes()
    }

    fn as_sub_str(&self, part: &[u8]) -> Self {
        Self(self.0.as_sub_str(part))
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self(Val::from_utf8_bytes(bytes))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromIterator<Self> for Json {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self(budget::container(items.into_iter().map(|item| budget::keep(item.0)).collect()))
    }
}

impl From<Range<Self>> for Json {
    fn from(range: Range<Self>) -> Self {
        Self(Val::from(range.start.map(|start| start.0)..range.end.map(|end| end.0)))
    }
}

macro_rules! conversions {
    ($($source:ty),+) => {$(
        impl From<$source> for Json {
            fn from(source: $source) -> Self {
                Self(source.into())
            }
        }
    )+};
}

conversions!(bool, isize, usize, f64, String);

macro_rules! operators {
    ($($name:ident::$method:ident $(after $check:ident)? $(paid by $charge:path)?),+) => {$(
        impl $name for Json {
            type Output = ValR<Self>;

            fn $method(self, right: Self) -> ValR<Self> {
                $(right.$check()?;)?
                $($charge(&self.0, &right.0);)?
                wrapped(self.0.$method(right.0))
            }
        }
    )+};
}

operators!(Add::add paid by budget::add, Sub::sub, Mul::mul paid by budget::multiply, Div::div after check_divisor, Rem::rem after check_divisor);

impl Neg for Json {
    type Output = ValR<Self>;

    fn neg(self) -> ValR<Self> {
        wrapped(-self.0)
    }
}
