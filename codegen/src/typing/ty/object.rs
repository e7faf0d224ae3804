//! The types of objects, and reading and writing by path.

use std::rc::Rc;
use std::sync::Arc;

use super::fields::Fields;
use super::{NO_VALUE, Ty, VACANT};
use crate::bloblang::ast::Name;
use crate::bloblang::library::Kinds;
use crate::types::Declaration;

#[derive(Clone)]
pub struct Object {
    pub fields: Fields,
    /// What other keys may hold. Even a declared type lets them pass.
    pub rest: Ty,
    /// Whether `fields` are all that a mapping may count on.
    pub sealed: bool,
    /// The declaration that it began as.
    pub origin: Option<Arc<Declaration>>,
}

impl Object {
    pub fn of(fields: impl IntoIterator<Item = (String, Ty)>) -> Self {
        Self { fields: fields.into_iter().collect(), rest: Ty::default(), sealed: true, origin: None }
    }

    /// One whose keys are not known.
    pub fn open(values: Ty) -> Self {
        Self { rest: values.doubtful(), sealed: false, ..Self::of([]) }
    }

    pub fn member(&self, key: &str) -> Ty {
        self.fields.get(key).cloned().unwrap_or_else(|| {
            let missing = if self.sealed { Ty::of(Kinds::NOTHING) } else { Ty::any_of(Kinds::NOTHING) };
            missing.join(&self.rest)
        })
    }

    pub fn lacks(&self, key: &str) -> bool {
        self.fields.get(key).map_or(self.sealed, |field| field.kinds() == Kinds::NOTHING)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str).filter(|key| !self.lacks(key))
    }
}

impl From<Object> for Ty {
    fn from(object: Object) -> Self {
        let depth = object.fields.values().fold(object.rest.depth, |depth, field| depth.max(field.depth)) + 1;
        Self { object: Some(Rc::new(object)), depth, ..Self::of(Kinds::OBJECT) }
    }
}

impl Ty {
    pub fn record<const N: usize>(fields: [(&str, Self); N]) -> Self {
        Object::of(fields.map(|(key, field)| (key.to_owned(), field))).into()
    }

    /// What is known of its objects.
    pub fn object(&self) -> Option<&Object> {
        self.object.as_deref().filter(|_| self.may_be(Kinds::OBJECT))
    }

    /// What its objects hold under `key`.
    pub fn member(&self, key: &str) -> Self {
        match self.object() {
            Some(object) => self.part(Kinds::OBJECT, &object.member(key)),
            None if self.may_be(Kinds::OBJECT) => Self::any_of(Kinds::ANY.or(Kinds::NOTHING)),
            None => Self::default(),
        }
    }

    /// What its objects hold under a key that is not known.
    pub fn any_member(&self) -> Self {
        let Some(object) = self.object() else { return Self::unknown() };
        Self::join_all(object.fields.values().chain([&object.rest]).cloned())
            .without(Kinds::NOTHING)
            .doubtful()
    }

    /// One step of a path, which gives null where it leads nowhere.
    pub fn field(&self, key: &str) -> Self {
        let mut found = self.member(key).replacing(Kinds::NOTHING, Kinds::NULL);
        if self.may_be(Kinds::ARRAY) && is_index(key) {
            found = found.join(&if key == "*" { Self::unknown() } else { self.item_at(key.parse().ok()) });
            if key.parse().ok().zip(self.length()).is_none_or(|(index, length): (usize, _)| index >= length) {
                found.maybe = found.maybe.or(Kinds::NULL);
            }
        } else if self.may_be(Kinds::ARRAY) {
            found.maybe = found.maybe.or(Kinds::NULL);
        }
        if self.sure.meets(VACANT) {
            found.sure = found.sure.or(Kinds::NULL);
            found.optional_at = self.optional_at.or(found.optional_at);
        } else if !self.is_within(Kinds::CONTAINER) {
            found.maybe = found.maybe.or(Kinds::NULL);
        }
        found
    }

    /// Whether `key` is sure to lead nowhere.
    pub fn lacks(&self, key: &str) -> bool {
        let in_object = self.object().map_or(self.may_be(Kinds::OBJECT), |object| !object.lacks(key));
        !(in_object || self.may_be(Kinds::ARRAY) && is_index(key) || self.is_within(VACANT))
    }

    /// Keeps the values whose part at `path` is among those that `keep` leaves.
    pub fn refine(&mut self, path: &[String], keep: &dyn Fn(Self) -> Self) {
        let Some((key, below)) = path.split_first() else { return *self = keep(std::mem::take(self)) };
        if self.may_be(Kinds::ARRAY) && is_index(key) {
            return;
        }
        let mut vacancy = Self::of(VACANT);
        vacancy.refine(below, keep);
        if vacancy.is_never() {
            *self = std::mem::take(self).only(Kinds::OBJECT);
        }
        if self.may_be(Kinds::OBJECT) {
            let object = self.object_mut();
            let mut member = object.member(key);
            if object.lacks(key) {
                member = member.doubtful();
            }
            member.refine(below, keep);
            if member.is_never() {
                *self = std::mem::take(self).without(Kinds::OBJECT);
            } else {
                *object.fields.entry(key) = member;
            }
        }
    }

    /// Assigns to a path. Where `value` is `deleted()` the key goes, and where it is nothing the key stays as it was.
    pub fn assign(&mut self, path: &[Name], value: &Self) {
        let Some((name, below)) = path.split_first() else {
            let present = value.clone().without(Kinds::NOTHING).replacing(Kinds::DELETED, Kinds::NOTHING);
            return *self = present.or_unchanged(value, self);
        };
        if self.may_be(Kinds::ARRAY) && is_index(&name.text) {
            return *self = Self::any_of(self.kinds().or(Kinds::OBJECT));
        }
        let before = Self { sure: self.sure, maybe: self.maybe, ..Self::default() };
        if value.may_be(Kinds::ANY) {
            self.make_object(name);
        }
        if self.may_be(Kinds::OBJECT) {
            let object = self.object_mut();
            let current = object.member(&name.text);
            let member = object.fields.entry(&name.text);
            *member = current;
            member.assign(below, value);
            member.named_at = Some(name.span);
            let depth = member.depth + 1;
            (self.depth, self.declared) = (self.depth.max(depth), None);
        }
        // An assignment that is skipped makes no parents.
        let skipped = value.clone().only(NO_VALUE);
        if !skipped.is_never() {
            let others = before.without(Kinds::OBJECT);
            let others = if skipped.sure == Kinds::NONE { others.doubtful() } else { others };
            (self.sure, self.maybe) = (self.sure.or(others.sure), self.maybe.or(others.maybe));
        }
    }

    /// Joins in what a place held `before`, if `value` may be nothing and so leave it there.
    pub fn or_unchanged(self, value: &Self, before: &Self) -> Self {
        if !value.may_be(Kinds::NOTHING) {
            return self;
        }
        let kept = value.part(Kinds::NOTHING, before);
        match value.source(Kinds::NOTHING) {
            // Two conditional assignments may cover each other.
            _ if before.may_be(Kinds::ANY) => self.join(&kept.doubting(Kinds::NOTHING)),
            Some(skipped_at) => self.join(&kept.made_at(skipped_at)),
            None => self.join(&kept),
        }
    }

    /// What is vacant becomes an empty object. Nothing else survives the setting of a field.
    fn make_object(&mut self, at: &Name) {
        let made = match (self.may_be(VACANT), self.may_be(Kinds::OBJECT)) {
            (true, _) => self.part(VACANT, &Self::record([])),
            (false, true) => Self::default(),
            (false, false) => Self::any_of(Kinds::OBJECT),
        };
        let existing = std::mem::take(self).only(Kinds::OBJECT);
        *self = if made.is_never() { existing } else { existing.join(&made.made_at(at.span)) };
    }

    fn object_mut(&mut self) -> &mut Object {
        Rc::make_mut(self.object.get_or_insert_with(|| Rc::new(Object::open(Self::unknown()))))
    }
}

/// Whether a path's segment means something in an array.
fn is_index(key: &str) -> bool {
    matches!(key, "*" | "-") || key.parse::<i64>().is_ok()
}
