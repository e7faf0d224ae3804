//! The type of a value that comes from either of two branches.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::fields::Absence;
use super::{Object, Ty, UNUSABLE};
use crate::bloblang::library::Kinds;

/// Types share their parts, so a small mapping can make enormous ones. Past this many parts, the rest is unknown.
const MAX_PARTS: usize = 4096;
const MAX_WORDS: usize = 256;

impl Ty {
    pub fn join(self, other: &Self) -> Self {
        Joiner { budget: MAX_PARTS }.join(self, other)
    }

    /// As [`Self::join`], for what two branches leave in a place that they may assign to.
    pub fn join_assigned(self, other: &Self) -> Self {
        Joiner { budget: MAX_PARTS }.members(self, other)
    }

    pub fn join_all(types: impl IntoIterator<Item = Self>) -> Self {
        types.into_iter().reduce(|joined, ty| joined.join(&ty)).unwrap_or_default()
    }

    /// Whether it is plain to see that every value of `other` is one of these.
    pub fn covers(&self, other: &Self) -> bool {
        Joiner { budget: MAX_PARTS }.covers(self, other)
    }
}

struct Joiner {
    budget: usize,
}

impl Joiner {
    fn spend(&mut self, parts: usize) -> bool {
        self.budget = self.budget.saturating_sub(parts);
        self.budget > 0
    }

    fn join(&mut self, one: Ty, other: &Ty) -> Ty {
        if one.is_never() || other.is_never() {
            return if one.is_never() { other.clone() } else { one };
        }
        let mut sources = one.sources.clone();
        sources.iter_mut().for_each(|(kinds, _)| *kinds = kinds.and(one.kinds()));
        let traced = sources.iter().fold(Kinds::NONE, |all, (kinds, _)| all.or(*kinds));
        sources.extend(other.sources.iter().filter(|(kinds, _)| kinds.without(traced) != Kinds::NONE));
        sources.retain(|(kinds, _)| *kinds != Kinds::NONE);
        let sides = [&one, other];
        let sure = one.sure.or(other.sure);
        Ty {
            sure,
            maybe: one.maybe.or(other.maybe).without(sure),
            words: detail(sides, Kinds::STRING, |ty| &ty.words, join_words),
            range: detail(sides, Kinds::INT, |ty| &ty.range, |a, b| Some((a.0.min(b.0), a.1.max(b.1)))),
            items: detail(
                sides,
                Kinds::ARRAY,
                |ty| &ty.items,
                |a, b| match Rc::ptr_eq(a, b) {
                    true => Some(a.clone()),
                    false => self.spend(1).then(|| Rc::new(self.join(one.item(), &other.item()))),
                },
            ),
            positions: detail(
                sides,
                Kinds::ARRAY,
                |ty| &ty.positions,
                |a, b| Rc::ptr_eq(a, b).then(|| a.clone()),
            ),
            object: detail(
                sides,
                Kinds::OBJECT,
                |ty| &ty.object,
                |a, b| match Rc::ptr_eq(a, b) {
                    true => Some(a.clone()),
                    false => self.objects((&one, a), (other, b)).map(Rc::new),
                },
            ),
            declared: detail(
                sides,
                Kinds::ANY.without(UNUSABLE),
                |ty| &ty.declared,
                |a, b| (a.ty == b.ty).then(|| a.clone()),
            ),
            optional_at: sides.iter().filter(|ty| ty.may_be(UNUSABLE)).find_map(|ty| ty.optional_at),
            named_at: one.named_at.or(other.named_at),
            sources,
            depth: one.depth.max(other.depth),
        }
    }

    fn objects(&mut self, (one, a): (&Ty, &Object), (other, b): (&Ty, &Object)) -> Option<Object> {
        // A key that `b` lacks may only go missing, which is no news for a field that allows for it.
        let enough = match (one.sure.meets(Kinds::OBJECT), other.sure.meets(Kinds::OBJECT)) {
            _ if !b.rest.is_never() => None,
            (false, true) => None,
            (true, true) if b.sealed => Some(Absence::Sure),
            _ => Some(Absence::Maybe),
        };
        let keys = self.spend(1).then(|| a.fields.differing_keys(&b.fields, enough))?;
        let count = |object: &Object| keys.iter().filter(|key| object.fields.get(key).is_some()).count();
        if !self.spend(count(a).max(count(b))) {
            return None;
        }
        let mut fields = a.fields.clone();
        for key in keys {
            *fields.entry(key) = self.members(one.member(key), &other.member(key));
        }
        Some(Object {
            fields,
            rest: self.join(a.rest.clone(), &b.rest),
            sealed: a.sealed && b.sealed,
            origin: a
                .origin
                .clone()
                .filter(|origin| b.origin.as_ref().is_some_and(|b| b.span == origin.span)),
        })
    }

    /// A key that one branch sets, and that an earlier condition may have set for the other, may well always be set.
    fn members(&mut self, one: Ty, other: &Ty) -> Ty {
        let covers = |one: &Ty, other: &Ty| !one.may_be(Kinds::NOTHING) && other.sure.meets(Kinds::ANY);
        let is_covered = covers(&one, other) || covers(other, &one);
        let joined = self.join(one, other);
        if is_covered { joined.doubting(Kinds::NOTHING) } else { joined }
    }

    fn covers(&mut self, wide: &Ty, narrow: &Ty) -> bool {
        self.spend(1)
            && narrow.is_within(wide.kinds())
            && (narrow.is_within(UNUSABLE) || holds(&wide.declared, &narrow.declared, |a, b| a.ty == b.ty))
            && (!narrow.may_be(Kinds::STRING) || holds(&wide.words, &narrow.words, |a, b| a.is_superset(b)))
            && (!narrow.may_be(Kinds::INT)
                || holds(&wide.range, &narrow.range, |a, b| a.0 <= b.0 && b.1 <= a.1))
            && (!narrow.may_be(Kinds::ARRAY)
                || holds(&wide.positions, &narrow.positions, Rc::ptr_eq)
                    && holds(&wide.items, &narrow.items, |a, b| Rc::ptr_eq(a, b) || self.covers(a, b)))
            && (!narrow.may_be(Kinds::OBJECT)
                || holds(&wide.object, &narrow.object, |a, b| Rc::ptr_eq(a, b) || self.covers_object(a, b)))
    }

    fn covers_object(&mut self, wide: &Object, narrow: &Object) -> bool {
        let mut keys = wide.fields.differing_keys(&narrow.fields, None).into_iter();
        (narrow.sealed || !wide.sealed)
            && self.covers(&wide.rest, &narrow.rest)
            && keys.all(|key| self.covers(&wide.member(key), &narrow.member(key)))
    }
}

/// Joins a detail of one kind, where `None` means that it isn't known.
fn detail<T: Clone>(
    [one, other]: [&Ty; 2],
    kind: Kinds,
    of: fn(&Ty) -> &Option<T>,
    join: impl FnOnce(&T, &T) -> Option<T>,
) -> Option<T> {
    match (one.may_be(kind), other.may_be(kind)) {
        (true, true) => join(of(one).as_ref()?, of(other).as_ref()?),
        (true, false) => of(one).clone(),
        (false, _) => of(other).clone(),
    }
}

/// Whether a detail that is known of the wider type is true of the narrower.
fn holds<T>(wide: &Option<T>, narrow: &Option<T>, test: impl FnOnce(&T, &T) -> bool) -> bool {
    wide.as_ref().is_none_or(|wide| narrow.as_ref().is_some_and(|narrow| test(wide, narrow)))
}

fn join_words(one: &Rc<BTreeSet<String>>, other: &Rc<BTreeSet<String>>) -> Option<Rc<BTreeSet<String>>> {
    if Rc::ptr_eq(one, other) {
        return Some(one.clone());
    }
    (one.len() + other.len() <= MAX_WORDS).then(|| Rc::new(&**one | &**other))
}
