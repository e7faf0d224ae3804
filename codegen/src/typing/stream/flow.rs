//! What is known of the messages at one point of a pipeline.

use crate::bloblang::library::Kinds;
use crate::graph::service::Typed;
use crate::typing::ty::Ty;

/// It speaks of unflagged messages only: a flagged one may hold anything.
#[derive(Clone)]
pub struct Flow {
    /// The type of their documents.
    pub ty: Ty,
    /// The schemas that they last met, if nothing has changed them since.
    pub declared: Vec<Typed>,
    /// Whether the type comes from a schema, rather than from what an untyped mapping happens to make.
    pub typed: bool,
    /// Whether they came by several ways and differ, so that a later check may tell them apart.
    pub mixed: bool,
    /// Whether this is where flagged messages are dealt with, so that nothing is typed.
    pub handles_failures: bool,
}

impl Flow {
    pub fn unknown() -> Self {
        Self { ty: Ty::unknown(), declared: Vec::new(), typed: false, mixed: false, handles_failures: false }
    }

    /// No unflagged message at all.
    pub fn none(&self) -> Self {
        Self { ty: Ty::default(), ..self.forgotten() }
    }

    /// After something has made who knows what of them.
    pub fn forgotten(&self) -> Self {
        let ty = if self.ty.is_never() { Ty::default() } else { Ty::unknown() };
        Self { ty, handles_failures: self.handles_failures, ..Self::unknown() }
    }

    pub fn handling_failures(&self) -> Self {
        Self { handles_failures: true, ..self.forgotten() }
    }

    /// After they have been made into documents of this type.
    pub fn changed(&self, ty: Ty) -> Self {
        if ty.is_never() || self.ty.is_never() {
            return self.none();
        }
        if self.handles_failures || !is_known(&ty) {
            return self.forgotten();
        }
        let is_still =
            |declared: &&Typed| ty.declared.as_ref().is_some_and(|now| now.ty.agrees(&declared.ty));
        Self { declared: self.declared.iter().filter(is_still).cloned().collect(), ty, ..self.clone() }
    }

    /// Those that a check lets through, of which it showed `ty`.
    pub fn chosen(&self, ty: Ty) -> Self {
        match (self.mixed, self.typed) {
            (true, _) => self.forgotten(),
            (false, true) if !ty.is_never() => Self { ty, ..self.clone() },
            (false, _) => self.clone(),
        }
    }

    /// The type of `this`. An untyped mapping also runs on flagged messages.
    pub fn this(&self) -> Ty {
        if self.typed && !self.ty.is_never() { self.ty.clone() } else { Ty::unknown() }
    }

    /// Where two ways meet.
    pub fn join(mut self, other: Self) -> Self {
        if self.ty.is_never() || other.ty.is_never() {
            return if self.ty.is_never() { other } else { self };
        }
        let is_blank = |flow: &Self| flow.declared.is_empty() && !is_known(&flow.ty);
        if is_blank(&self) || is_blank(&other) {
            return self.forgotten();
        }
        let is_alike =
            self.ty.declared.as_ref().zip(other.ty.declared.as_ref()).is_some_and(|(a, b)| a.ty == b.ty);
        let mixed = self.mixed || other.mixed || !is_alike;
        if self.declared.is_empty() || other.declared.is_empty() {
            self.declared.clear();
        } else {
            self.declared.retain(|known| other.declared.iter().all(|declared| declared.ty != known.ty));
            self.declared.extend(other.declared);
        }
        Self { ty: self.ty.join(&other.ty), typed: self.typed && other.typed, mixed, ..self }
    }
}

/// A document that is known is never bytes.
fn is_known(ty: &Ty) -> bool {
    ty.sure != Kinds::NONE && !ty.may_be(Kinds::BYTES)
}

/// The document of the message that a mapping's result becomes. Text is written bare, so may be any JSON.
pub fn document(result: Ty) -> Ty {
    let kept = result.without(Kinds::DELETED);
    if kept.may_be(Kinds::TEXT) { kept.without(Kinds::TEXT).join(&Ty::unknown()) } else { kept }
}
