//! What the checker knows of a value.

mod declared;
mod display;
mod fields;
mod join;
mod object;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use declared::{Declared, integer_range};
pub use display::kind_names;
pub use object::Object;

use crate::bloblang::library::Kinds;
use crate::graph::service::Typed;
use crate::source::Span;

/// What a place that holds no value reads as, or is.
pub const VACANT: Kinds = Kinds::NULL.or(Kinds::NOTHING);
/// What an expression gives in place of a value.
pub const NO_VALUE: Kinds = Kinds::NOTHING.or(Kinds::DELETED);
/// What `|` replaces.
pub const UNUSABLE: Kinds = VACANT.or(Kinds::DELETED);
pub const I64_RANGE: (i128, i128) = (i64::MIN as i128, i64::MAX as i128);

/// A set of values. The default is the empty one, which is the type of `throw()`.
///
/// Only what is `sure` is held against a mapping; only what is ruled out spares a run-time check.
/// In an object, the kind `NOTHING` is that of a missing key.
#[derive(Clone, Default)]
pub struct Ty {
    /// The kinds that a declaration allows or a branch gives.
    pub sure: Kinds,
    /// The further kinds that can't be ruled out.
    pub maybe: Kinds,
    /// The strings that it may be, if they are known.
    pub words: Option<Rc<BTreeSet<String>>>,
    /// The bounds of its integers, if they are known.
    pub range: Option<(i128, i128)>,
    /// The type of its arrays' items, if it is known.
    items: Option<Rc<Ty>>,
    /// The type of each item, where their number is fixed.
    positions: Option<Rc<[Ty]>>,
    object: Option<Rc<Object>>,
    /// The declared type that it has whenever it is not vacant.
    pub declared: Option<Typed>,
    /// The declaration that lets it be vacant.
    pub optional_at: Option<Span>,
    /// The key that a mapping put it under.
    pub named_at: Option<Span>,
    /// The expressions that gave it its kinds.
    sources: Vec<(Kinds, Span)>,
    /// How deeply its arrays and objects nest.
    depth: usize,
}

impl Ty {
    pub fn unknown() -> Self {
        Self::any_of(Kinds::ANY)
    }

    /// Each of these kinds.
    pub fn of(sure: Kinds) -> Self {
        Self { sure, ..Self::default() }
    }

    /// One of these kinds, but it is not known which.
    pub fn any_of(maybe: Kinds) -> Self {
        Self { maybe, ..Self::default() }
    }

    /// What a builtin's description stands for.
    pub fn described(kinds: Kinds) -> Self {
        if kinds.is_single() { Self::of(kinds) } else { Self::any_of(kinds) }
    }

    pub fn integer(range: (i128, i128)) -> Self {
        Self { range: Some(range), ..Self::of(Kinds::INT) }
    }

    /// A length or an index.
    pub fn count() -> Self {
        Self::integer((0, I64_RANGE.1))
    }

    pub fn word(word: &str) -> Self {
        Self { words: Some(Rc::new(BTreeSet::from([word.to_owned()]))), ..Self::of(Kinds::STRING) }
    }

    pub fn array(items: Self) -> Self {
        Self { depth: items.depth + 1, items: Some(Rc::new(items)), ..Self::of(Kinds::ARRAY) }
    }

    /// An array of these, less any that turn out to be `deleted()` or nothing.
    pub fn tuple(items: Vec<Self>) -> Self {
        let array = Self::array(Self::join_all(items.iter().cloned()).without(NO_VALUE));
        Self { positions: (!items.iter().any(|item| item.may_be(NO_VALUE))).then(|| items.into()), ..array }
    }

    pub fn kinds(&self) -> Kinds {
        self.sure.or(self.maybe)
    }

    pub fn may_be(&self, kinds: Kinds) -> bool {
        self.kinds().meets(kinds)
    }

    pub fn is_within(&self, kinds: Kinds) -> bool {
        self.kinds().without(kinds) == Kinds::NONE
    }

    pub fn is_never(&self) -> bool {
        self.kinds() == Kinds::NONE
    }

    /// The kinds that show it to be wrong where only `accepted` will do.
    pub fn offending(&self, accepted: Kinds) -> Option<Kinds> {
        let wrong = if self.may_be(accepted) { self.sure.without(accepted) } else { self.kinds() };
        (wrong != Kinds::NONE).then_some(wrong)
    }

    pub fn only(self, kinds: Kinds) -> Self {
        Self { sure: self.sure.and(kinds), maybe: self.maybe.and(kinds), ..self }
    }

    pub fn without(self, kinds: Kinds) -> Self {
        Self { sure: self.sure.without(kinds), maybe: self.maybe.without(kinds), ..self }
    }

    /// With `to` in place of the kinds `from`, and as sure as they were.
    pub fn replacing(self, from: Kinds, to: Kinds) -> Self {
        let replace = |kinds: Kinds| if kinds.meets(from) { kinds.without(from).or(to) } else { kinds };
        let sources = self.sources.iter().map(|&(kinds, span)| (replace(kinds), span)).collect();
        Self { sure: replace(self.sure), maybe: replace(self.maybe), sources, ..self }
    }

    /// No longer sure to be of these kinds.
    pub fn doubting(self, kinds: Kinds) -> Self {
        Self { sure: self.sure.without(kinds), maybe: self.maybe.or(self.sure.and(kinds)), ..self }
    }

    /// Sure of nothing, at any depth.
    pub fn doubtful(self) -> Self {
        let kinds = self.sure;
        self.doubting(kinds)
    }

    /// Another value of the same kinds, whose items are among this one's.
    pub fn derived(self) -> Self {
        let Self { sure, maybe, items, depth, .. } = self;
        Self { sure, maybe, items, depth, ..Self::default() }
    }

    pub fn undeclared(self) -> Self {
        Self { declared: None, ..self }
    }

    /// The type of its arrays' items.
    pub fn item(&self) -> Self {
        match &self.items {
            _ if !self.may_be(Kinds::ARRAY) => Self::default(),
            Some(items) => self.part(Kinds::ARRAY, items),
            None => Self::unknown(),
        }
    }

    /// The type of one item, which need not be like the others.
    pub fn item_at(&self, index: Option<i64>) -> Self {
        let index = index.and_then(|index| usize::try_from(index).ok());
        match self.positions.as_ref().zip(index).and_then(|(positions, index)| positions.get(index)) {
            Some(item) => self.part(Kinds::ARRAY, item),
            None if self.item().declared.is_some() => self.item(),
            None => self.item().doubtful(),
        }
    }

    pub fn length(&self) -> Option<usize> {
        self.positions.as_ref().map(|positions| positions.len())
    }

    /// What is inside a container is no surer than the container.
    fn part(&self, container: Kinds, part: &Self) -> Self {
        if self.sure.meets(container) { part.clone() } else { part.clone().doubtful() }
    }

    /// The value of the expression at `span`. Types share their parts, so a mapping could nest them without end.
    pub fn made_at(self, span: Span) -> Self {
        const MAX_DEPTH: usize = 200;
        let made = if self.depth > MAX_DEPTH { Self::unknown() } else { self };
        Self { sources: vec![(made.kinds(), span)], named_at: None, ..made }
    }

    /// An expression that gave it one of these kinds.
    pub fn source(&self, kinds: Kinds) -> Option<Span> {
        self.sources.iter().find(|(given, _)| given.meets(kinds)).map(|(_, span)| *span)
    }
}
