//! What is known at one point of a mapping.

use crate::bloblang::MAX_SEGMENTS;
use crate::bloblang::ast::{Expr, ExprKind};
use crate::bloblang::library::Kinds;
use crate::typing::ty::Ty;

/// The message's document.
pub const PAYLOAD: usize = 0;
/// The document of those messages that pass unchanged, because `root` is still unset.
pub const KEPT: usize = 1;
pub const ROOT: usize = 2;
/// An object of the variables.
pub const VARIABLES: usize = 3;

/// A path into one of the slots, which a test can say something of.
#[derive(Clone, PartialEq)]
pub struct Place {
    slot: usize,
    path: Vec<String>,
}

#[derive(Clone)]
pub struct Scope<'a> {
    /// Those named above, and then the contexts that no path leads to.
    pub slots: Vec<Ty>,
    pub this: Place,
    /// What `this` goes back to when a lambda takes the context for its parameter.
    outer: Place,
    /// What `this` is in a statement.
    top: Place,
    parameters: Vec<(&'a str, Place)>,
    /// Whether an unset `root` is the payload, as in a `mutation`.
    pub in_place: bool,
    /// Whether `|`, `or` or `catch` takes a failure here.
    pub guarded: bool,
    /// Whether no message gets here.
    pub unreachable: bool,
    /// The text of expressions that have no place, and passed a null test.
    pub tested: Vec<&'a str>,
}

impl Place {
    fn of(slot: usize) -> Self {
        Self { slot, path: Vec::new() }
    }

    pub fn variable(name: &str) -> Self {
        Self::of(VARIABLES).then([name])
    }

    pub fn path(&self) -> &[String] {
        &self.path
    }

    pub fn then<'k>(mut self, keys: impl IntoIterator<Item = &'k str>) -> Self {
        self.path.extend(keys.into_iter().map(str::to_owned));
        self
    }

    /// From the slot down to this place.
    pub fn with_parents(&self) -> impl Iterator<Item = Self> {
        (0..=self.path.len()).map(|length| Self { slot: self.slot, path: self.path[..length].to_vec() })
    }
}

impl<'a> Scope<'a> {
    pub fn new(payload: Ty, root: Ty) -> Self {
        Self {
            slots: vec![payload.clone(), payload, root, Ty::record([])],
            this: Place::of(PAYLOAD),
            outer: Place::of(PAYLOAD),
            top: Place::of(PAYLOAD),
            parameters: Vec::new(),
            in_place: false,
            guarded: false,
            unreachable: false,
            tested: Vec::new(),
        }
    }

    pub fn guarded(&self) -> Self {
        Self { guarded: true, ..self.clone() }
    }

    /// With `this` at a place, or else at a new one of this type.
    pub fn with_this(&self, place: Option<Place>, ty: Ty) -> Self {
        let mut scope = self.clone();
        let this = place.unwrap_or_else(|| {
            scope.slots.push(ty);
            Place::of(self.slots.len())
        });
        scope.outer = std::mem::replace(&mut scope.this, this);
        scope
    }

    /// Gives `this` the meaning that it had before [`Self::with_this`], and returns the one that it loses.
    pub fn leave_context(&mut self) -> Place {
        std::mem::replace(&mut self.this, self.outer.clone())
    }

    /// The same knowledge, as a statement sees it.
    pub fn at_top(&self) -> Self {
        Self { this: self.top.clone(), outer: Place::of(PAYLOAD), parameters: Vec::new(), ..self.clone() }
    }

    /// Where a map starts, given its `this`.
    pub fn for_map(&self, this: Ty) -> Self {
        let scope = Self::new(Ty::unknown(), Ty::of(Kinds::NOTHING)).with_this(None, this);
        Self { top: scope.this.clone(), guarded: self.guarded, ..scope }
    }

    /// Names the context, and gives `this` back its earlier meaning.
    pub fn name_context(&mut self, name: &'a str) {
        let outer = std::mem::replace(&mut self.outer, Place::of(PAYLOAD));
        self.parameters.push((name, std::mem::replace(&mut self.this, outer)));
    }

    /// Where an expression reads, if it does nothing else and the path is short enough to follow.
    pub fn place(&self, expr: &Expr) -> Option<Place> {
        let (base, path) = expr.as_path();
        let base = match &base.kind {
            ExprKind::This => self.this.clone(),
            ExprKind::Root if !self.in_place || !self.slots[ROOT].may_be(Kinds::NOTHING) => Place::of(ROOT),
            ExprKind::Root if self.slots[ROOT].is_within(Kinds::NOTHING) => Place::of(PAYLOAD),
            ExprKind::Parameter(name) => self.parameters.iter().rfind(|(known, _)| known == name)?.1.clone(),
            ExprKind::Variable(name) => Place::variable(name),
            ExprKind::Call(call) => Place::of(PAYLOAD).then(call.json_path()?),
            _ => return None,
        };
        Some(base.then(path)).filter(|place| place.path.len() <= MAX_SEGMENTS)
    }

    pub fn read(&self, place: &Place) -> Ty {
        place.path.iter().fold(self.slots[place.slot].clone(), |ty, key| ty.field(key))
    }

    /// Leaves only the messages for which `keep` leaves the value at `place`.
    pub fn refine(&mut self, place: &Place, keep: &dyn Fn(Ty) -> Ty) {
        self.slots[place.slot].refine(&place.path, keep);
        self.unreachable |= self.slots[place.slot].is_never();
        if place.slot == PAYLOAD {
            self.slots[KEPT].refine(&place.path, keep);
        }
    }

    /// Where two branches meet.
    pub fn merge(mut self, other: Self) -> Self {
        if self.unreachable || other.unreachable {
            return if self.unreachable { other } else { self };
        }
        self.slots =
            self.slots.into_iter().zip(&other.slots).map(|(one, other)| one.join_assigned(other)).collect();
        self.tested.retain(|text| other.tested.contains(text));
        self
    }
}
