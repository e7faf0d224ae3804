//! The fields of an object's type, in a map whose copies share what they haven't changed.
//!
//! Each branch of a mapping copies the types in scope, changes a few fields, and is joined with the
//! others. With an ordinary map, each `if` would cost as much as all the fields before it.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::rc::Rc;

use super::Ty;
use crate::bloblang::library::Kinds;

/// A binary tree in which the bits of a key's hash choose the way down, so it needs no balancing.
#[derive(Clone, Default)]
pub struct Fields(Option<Rc<Node>>);

#[derive(Clone)]
struct Node {
    key: Rc<String>,
    ty: Rc<Ty>,
    below: [Fields; 2],
    /// The least of this field and those below it.
    least_absence: OnceCell<Absence>,
}

/// How far a field's type allows for its key to be missing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Absence {
    RuledOut,
    Maybe,
    Sure,
}

impl Absence {
    fn of(field: &Ty) -> Self {
        match (field.sure.meets(Kinds::NOTHING), field.may_be(Kinds::NOTHING)) {
            (true, _) => Self::Sure,
            (false, true) => Self::Maybe,
            (false, false) => Self::RuledOut,
        }
    }
}

impl Node {
    fn leaf(key: &str) -> Rc<Self> {
        let (key, ty) = (Rc::new(key.to_owned()), Rc::default());
        Rc::new(Self { key, ty, below: Default::default(), least_absence: OnceCell::new() })
    }

    fn least_absence(&self) -> Absence {
        let below = self.below.iter().filter_map(|tree| tree.0.as_deref());
        *self
            .least_absence
            .get_or_init(|| below.map(Self::least_absence).fold(Absence::of(&self.ty), Ord::min))
    }
}

impl Fields {
    pub fn get(&self, key: &str) -> Option<&Ty> {
        self.node(key).map(|node| &*node.ty)
    }

    /// The field, which is added as the empty type if it isn't there.
    pub fn entry(&mut self, key: &str) -> &mut Ty {
        let (mut tree, mut turns) = (self, turns(key));
        loop {
            let node = Rc::make_mut(tree.0.get_or_insert_with(|| Node::leaf(key)));
            node.least_absence.take();
            if *node.key == key {
                return Rc::make_mut(&mut node.ty);
            }
            tree = &mut node.below[turns()];
        }
    }

    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &Ty)> {
        let mut fields = Vec::new();
        self.descend(&mut |node| {
            fields.push((&*node.key, &*node.ty));
            true
        });
        fields.sort_unstable_by_key(|&(key, _)| key);
        fields.into_iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Ty> {
        self.iter().map(|(_, ty)| ty)
    }

    /// The keys of both maps, less those whose field they share, and those that only this one has and
    /// whose absence is `enough`. What is left out is mostly not visited.
    pub fn differing_keys<'f>(&'f self, other: &'f Self, enough: Option<Absence>) -> BTreeSet<&'f str> {
        let mut keys = BTreeSet::new();
        for (one, other, enough) in [(self, other, enough), (other, self, None)] {
            one.descend(&mut |node| {
                let twin = other.node(&node.key);
                let differs = match twin {
                    Some(twin) => !Rc::ptr_eq(&twin.ty, &node.ty),
                    None => enough.is_none_or(|enough| Absence::of(&node.ty) < enough),
                };
                if differs {
                    keys.insert(node.key.as_str());
                }
                twin.is_none_or(|twin| !std::ptr::eq(twin, node))
                    && enough.is_none_or(|enough| node.least_absence() < enough)
            });
        }
        keys
    }

    fn node(&self, key: &str) -> Option<&Node> {
        let (mut node, mut turns) = (self.0.as_deref()?, turns(key));
        while *node.key != key {
            node = node.below[turns()].0.as_deref()?;
        }
        Some(node)
    }

    /// Goes below each node for which `visit` gives true.
    fn descend<'f>(&'f self, visit: &mut dyn FnMut(&'f Node) -> bool) {
        if let Some(node) = self.0.as_deref().filter(|&node| visit(node)) {
            node.below.iter().for_each(|tree| tree.descend(visit));
        }
    }
}

impl FromIterator<(String, Ty)> for Fields {
    fn from_iter<I: IntoIterator<Item = (String, Ty)>>(entries: I) -> Self {
        let mut fields = Self::default();
        entries.into_iter().for_each(|(key, ty)| *fields.entry(&key) = ty);
        fields
    }
}

/// Gives the side to take at each level, on the way to `key`.
fn turns(key: &str) -> impl FnMut() -> usize + use<> {
    let mut hasher = DefaultHasher::new();
    hasher.write(key.as_bytes());
    let mut bits = hasher.finish();
    move || {
        bits = bits.rotate_left(1);
        usize::from(bits & 1 == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_differs_only_where_it_was_changed() {
        let keys: Vec<_> = (0..1000).map(|number| format!("{number:03}")).collect();
        let original: Fields = keys.iter().rev().map(|key| (key.clone(), Ty::unknown())).collect();
        let (mut one, mut other) = (original.clone(), original.clone());
        *one.entry("500") = Ty::default();
        *one.entry("left") = Ty::count();
        *other.entry("right") = Ty::count();
        assert_eq!(one.differing_keys(&other, None), BTreeSet::from(["500", "left", "right"]));
        assert!(one.get("500").unwrap().is_never() && !original.get("500").unwrap().is_never());
        assert!(original.keys().eq(&keys));
    }

    #[test]
    fn a_field_that_may_be_missing_already_is_left_out() {
        let mut fields: Fields = (0..1000).map(|key| (key.to_string(), Ty::of(Kinds::NOTHING))).collect();
        let empty = Fields::default();
        assert!(fields.differing_keys(&empty, Some(Absence::Sure)).is_empty());
        *fields.entry("7") = Ty::count();
        *fields.entry("8") = Ty::any_of(Kinds::NOTHING);
        assert_eq!(fields.differing_keys(&empty, Some(Absence::Sure)), BTreeSet::from(["7", "8"]));
        assert_eq!(fields.differing_keys(&empty, Some(Absence::Maybe)), BTreeSet::from(["7"]));
    }
}
