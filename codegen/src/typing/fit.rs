//! Compares what a mapping makes with the type that is declared for it.

use std::collections::HashSet;

use super::advice::{self, quoted};
use super::ty::{Object, Ty, UNUSABLE, VACANT, integer_range};
use crate::bloblang::library::Kinds;
use crate::diagnostic::{Diagnostic, quoted_list};
use crate::graph::service::Typed;
use crate::source::{Sources, Span};
use crate::types::{Declaration, Member, Primitive, Shape, Type};

/// Types share their parts, so they can be enormous. Past this many, the rest is left to run time.
const MAX_PARTS: usize = 1 << 14;

pub struct Fit<'a> {
    sources: &'a Sources,
    /// Whether the result is decoded as a record, which takes Bloblang's bytes for `bytes`.
    decodes: bool,
    path: Vec<String>,
    budget: usize,
    pub errors: Vec<Diagnostic>,
}

/// A declared type, and the places to blame.
#[derive(Clone, Copy)]
struct Goal<'t> {
    ty: &'t Type,
    declared_at: Span,
    /// The nearest expression that holds the value.
    made_at: Span,
}

impl<'a> Fit<'a> {
    pub fn new(sources: &'a Sources, decodes: bool) -> Self {
        Self { sources, decodes, path: Vec::new(), budget: MAX_PARTS, errors: Vec::new() }
    }

    /// Whether every value is sure to fit. Where one is sure not to, there is an error.
    pub fn proves(&mut self, ty: &Ty, wanted: &Typed, made_at: Span) -> bool {
        self.value(ty, Goal { ty: &wanted.ty, declared_at: wanted.span, made_at })
    }

    fn value(&mut self, ty: &Ty, goal: Goal) -> bool {
        if !self.spend() {
            return false;
        }
        let accepted = self.accepted(goal.ty);
        if let Some(wrong) = ty.offending(accepted) {
            self.wrong_type(ty, wrong, accepted, goal);
            return false;
        }
        let is_certain = ty.is_within(accepted) && ty.maybe.without(VACANT) == Kinds::NONE;
        let present = ty.clone().only(accepted.without(VACANT));
        let goal = Goal { made_at: present.source(present.kinds()).unwrap_or(goal.made_at), ..goal };
        let fits = self.present(&present, ty.may_be(Kinds::NOTHING), goal);
        fits && is_certain
    }

    /// `ty` is of kinds that the goal accepts. If it `may_be_unset`, its fields may be set under the same condition.
    fn present(&mut self, ty: &Ty, may_be_unset: bool, goal: Goal) -> bool {
        if ty.is_never() || ty.declared.as_ref().is_some_and(|declared| declared.ty.agrees(goal.ty)) {
            return true;
        }
        match goal.ty.resolved() {
            Type::Unknown | Type::Null => true,
            Type::Option(inner) => self.present(ty, may_be_unset, Goal { ty: inner, ..goal }),
            Type::Primitive(Primitive::Bytes) => self.items(ty, &Type::Primitive(Primitive::U8), goal),
            Type::Primitive(Primitive::F32) => ty.is_within(Kinds::INT),
            Type::Primitive(primitive) => integer_range(*primitive).is_none_or(|(min, max)| {
                ty.is_within(Kinds::INT) && ty.range.is_some_and(|(low, high)| min <= low && high <= max)
            }),
            Type::List(item) => self.items(ty, item, goal),
            Type::Pair(pair) => self.pair(ty, pair, goal),
            Type::Named(declaration) => match &declaration.shape {
                Shape::Object(members) => self.object(ty, may_be_unset, declaration, members, goal),
                Shape::Enum { variants, tagged: true } => self.tagged(ty, variants, goal),
                Shape::Enum { variants, tagged: false } => self.untagged(ty, variants, goal),
                Shape::Alias(_) | Shape::Row { .. } | Shape::State { .. } => false,
            },
        }
    }

    fn within(&mut self, segment: &str, ty: &Ty, goal: Goal) -> bool {
        self.path.push(segment.to_owned());
        let fits = self.value(ty, goal);
        self.path.pop();
        fits
    }

    fn items(&mut self, list: &Ty, item: &Type, goal: Goal) -> bool {
        self.within("*", &list.item(), Goal { ty: item, ..goal })
    }

    fn pair(&mut self, list: &Ty, pair: &[Type; 2], goal: Goal) -> bool {
        if let Some(length) = list.length().filter(|&length| length != pair.len()) {
            let message = format!("{} must be `{}`, but has {length} items", self.subject(), goal.ty);
            self.errors.push(Diagnostic::error(goal.made_at, message).help("give `[key, value]`"));
            return false;
        }
        let fits = [0, 1].map(|index: u8| {
            let ty = &pair[usize::from(index)];
            self.within(&index.to_string(), &list.item_at(Some(index.into())), Goal { ty, ..goal })
        });
        fits == [true; 2] && list.length().is_some()
    }

    fn object(
        &mut self,
        ty: &Ty,
        may_be_unset: bool,
        declaration: &Declaration,
        members: &[Member],
        goal: Goal,
    ) -> bool {
        let Some(object) = ty.object() else { return false };
        let key_of = |member: &'_ Member| member.read.iter().find(|key| !object.lacks(key)).cloned();
        let is_required = |member: &&Member| !matches!(member.ty.resolved(), Type::Option(_) | Type::Null);
        let unset: Vec<_> = members.iter().filter(|member| key_of(member).is_none()).collect();
        let missing: Vec<_> = unset.iter().copied().filter(is_required).collect();

        let errors = self.errors.len();
        let mut fits = missing.is_empty();
        for member in members.iter().filter(|member| key_of(member).is_some() || !is_required(member)) {
            let key = key_of(member).unwrap_or_else(|| member.read[0].clone());
            let field = if may_be_unset { ty.member(&key).doubting(Kinds::NOTHING) } else { ty.member(&key) };
            fits &= self.within(&key, &field, Goal { ty: &member.ty, declared_at: member.span, ..goal });
        }

        // A misspelt field is also a missing one, and a wrong object has many faults of every sort.
        let declared: HashSet<_> = members.iter().flat_map(|member| &member.read).collect();
        let strays = object.fields.iter().filter(|(key, _)| !declared.contains(key) && is_set(ty, key));
        let stray = strays.min_by_key(|(_, field)| field.named_at.is_none());
        match stray.filter(|(_, field)| field.named_at.is_some() || self.errors.len() == errors) {
            Some((key, field)) => {
                self.errors.push(undeclared(declaration, key, field.named_at, &unset, goal))
            }
            None if !missing.is_empty() => {
                self.errors.push(self.lacking(declaration, object, &missing, goal))
            }
            None => {}
        }
        fits && stray.is_none()
    }

    fn lacking(
        &self,
        declaration: &Declaration,
        object: &Object,
        missing: &[&Member],
        goal: Goal,
    ) -> Diagnostic {
        let (first, names) = (&missing[0].read[0], quoted_list(missing.iter().map(|member| &member.read[0])));
        let message = format!("{} lacks {names}, which `{}` requires", self.subject(), declaration.name);
        let error = match object.fields.get(first).and_then(|field| field.named_at) {
            Some(removed_at) => Diagnostic::error(removed_at, message).label("it is removed here"),
            None => Diagnostic::error(goal.made_at, message).label("the object is made here"),
        };
        error
            .also(missing[0].span, "required here")
            .help(format!("set `{first}`, or declare it with `optional: true`"))
    }

    fn tagged(&mut self, ty: &Ty, variants: &[Member], goal: Goal) -> bool {
        let find =
            |name: &str| variants.iter().find(|variant| variant.read.iter().any(|known| known == name));
        let words = ty.words.iter().filter(|_| ty.sure.meets(Kinds::STRING)).flat_map(|words| words.iter());
        let keys =
            ty.object().filter(|_| ty.sure.meets(Kinds::OBJECT)).into_iter().flat_map(|object| object.keys());
        let mut fits = ty.is_within(Kinds::STRING) && ty.words.is_some();
        for (name, payload) in
            words.map(|word| (word.as_str(), None)).chain(keys.map(|key| (key, Some(ty.member(key)))))
        {
            let Some(variant) = find(name) else {
                self.errors.push(advice::no_such_variant(goal.ty, variants, name, goal.made_at));
                return false;
            };
            let payload = payload.map_or(Ty::of(Kinds::NULL), |payload| payload.without(Kinds::NOTHING));
            fits &= self.within(name, &payload, Goal { ty: &variant.ty, declared_at: variant.span, ..goal });
        }
        fits
    }

    /// Which variant takes a value is left to run time, unless one takes them all.
    fn untagged(&mut self, ty: &Ty, variants: &[Member], goal: Goal) -> bool {
        let errors = self.errors.len();
        let fits = variants.iter().any(|variant| self.value(ty, Goal { ty: &variant.ty, ..goal }));
        self.errors.truncate(errors);
        fits
    }

    /// The kinds of the values that may fit a type.
    fn accepted(&mut self, ty: &Type) -> Kinds {
        let list = if self.decodes && ty.primitive().is_some() {
            Kinds::ARRAY.or(Kinds::BYTES)
        } else {
            Kinds::ARRAY
        };
        match ty.resolved() {
            Type::Null => VACANT,
            Type::Option(inner) => self.accepted(inner).or(VACANT),
            Type::Primitive(Primitive::Bool) => Kinds::BOOL,
            Type::Primitive(Primitive::String) => Kinds::STRING.or(Kinds::TIMESTAMP),
            Type::Primitive(Primitive::Bytes) | Type::List(_) | Type::Pair(_) => list,
            Type::Primitive(_) => Kinds::NUMBER,
            Type::Unknown | Type::Named(_) => match ty.shape() {
                Some(Shape::Object(_)) => Kinds::OBJECT,
                Some(Shape::Enum { tagged: true, .. }) => Kinds::STRING.or(Kinds::OBJECT),
                Some(Shape::Enum { variants, .. }) if self.spend() => {
                    variants.iter().fold(Kinds::NONE, |kinds, variant| kinds.or(self.accepted(&variant.ty)))
                }
                _ => Kinds::ANY.or(UNUSABLE),
            },
        }
    }

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    /// What an error calls the value at the current path.
    fn subject(&self) -> String {
        match self.path.split_last() {
            None => "the result".to_owned(),
            Some((last, [])) if last == "*" => "each item of the result".to_owned(),
            Some((last, parents)) if last == "*" => format!("each item of `{}`", parents.join(".")),
            Some(_) => format!("the field `{}`", self.path.join(".")),
        }
    }

    fn wrong_type(&mut self, ty: &Ty, wrong: Kinds, accepted: Kinds, goal: Goal) {
        let (subject, wanted) = (self.subject(), goal.ty);
        let culprit = if wrong.without(UNUSABLE) == Kinds::NONE { wrong } else { wrong.without(UNUSABLE) };
        let source = ty.source(culprit);
        let at = source.or(ty.named_at).unwrap_or(goal.made_at);
        let shown = source.map_or_else(|| "it".to_owned(), |source| quoted(self.sources, source));
        let error = |fault: String| {
            let error = Diagnostic::error(at, format!("{subject} must be `{wanted}`, but {fault}"));
            error.also(goal.declared_at, format!("`{wanted}` is asked for here"))
        };
        self.errors.push(if culprit.meets(Kinds::NULL) && ty.may_be(accepted) {
            advice::optional(error(format!("{shown} may be null")), self.sources, at, ty)
        } else if culprit == Kinds::DELETED {
            error("this may delete it".into()).help("only a `filter-map` may drop its record")
        } else if culprit == Kinds::BYTES && wanted.primitive() == Some(Primitive::Bytes) {
            error(format!("{shown} would be written as base64 text, where `bytes` is a list of numbers"))
                .help("declare it as a `string`, and write it with `.encode(\"base64\")`")
        } else if culprit == Kinds::NOTHING {
            error("is not always set".into())
                .help("give it a value in every case, or declare it with `optional: true`")
        } else {
            let found = ty.clone().only(culprit);
            let error = error(format!("{shown} is `{found}`")).label(format!("this is `{found}`"));
            advice::conversion(advice::declared_at(error, &found), &found, accepted)
        });
    }
}

/// Whether some objects are sure to have this key, even if nothing is known of its value.
fn is_set(object: &Ty, key: &str) -> bool {
    let field = object.member(key);
    let is_assigned = field.named_at.is_some() && field.may_be(Kinds::ANY) && !field.may_be(Kinds::NOTHING);
    field.sure.meets(Kinds::ANY) || is_assigned && object.sure.meets(Kinds::OBJECT)
}

/// `key` is set at `named_at`, or else came along with a larger value.
fn undeclared(
    declaration: &Declaration,
    key: &str,
    named_at: Option<Span>,
    unset: &[&Member],
    goal: Goal,
) -> Diagnostic {
    let name = &declaration.name;
    let error = Diagnostic::error(named_at.unwrap_or(goal.made_at), format!("`{name}` has no field `{key}`"));
    let error = error.also(declaration.span, format!("`{name}` is declared here"));
    match named_at {
        Some(_) => {
            advice::among(error, key, unset.iter().map(|member| &*member.read[0]), "or declare the field")
        }
        None => error
            .label(format!("this has `{key}`"))
            .help(format!("declare the field, or remove it with `.without(\"{key}\")` or `deleted()`")),
    }
}
