//! Functions and methods. Their descriptions say what they take and give, but for those with a rule here.

use super::Checker;
use super::containers;
use super::scope::{KEPT, PAYLOAD, ROOT, Scope};
use crate::bloblang::ast::{Call, Expr, Literal};
use crate::bloblang::library::{Given, Kinds, Passed, Returns};
use crate::typing::ty::{NO_VALUE, Object, Ty, UNUSABLE};

/// Nothing is known of what maps give that nest deeper.
const MAX_OPEN_MAPS: usize = 16;
/// How often a fold's tally may widen before it is unknown.
const MAX_ROUNDS: usize = 4;
const SORTABLE: Kinds = Kinds::NUMBER.or(Kinds::TEXT).or(Kinds::TIMESTAMP);

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, call: &'a Call, scope: &Scope<'a>) -> Ty {
        match (call.builtin.name, &call.target, &call.arguments[..]) {
            ("or", Some(target), [Some(fallback)]) => self.coalesce(target, fallback, scope),
            ("map", Some(target), [Some(query)]) => self.scoped(target, query, scope),
            ("catch", Some(target), [Some(fallback)]) => {
                let tried = self.expr(target, &scope.guarded()).doubting(Kinds::NULL);
                tried.join(&self.expr(fallback, &scope.with_this(None, Ty::of(Kinds::STRING))))
            }
            ("apply", Some(target), [Some(name)]) => {
                let this = self.expr(target, scope);
                self.operand(name, Kinds::TEXT, "`apply`", scope);
                self.apply(name.as_str(), this, scope)
            }
            ("fold", Some(target), [Some(initial), Some(query)]) => {
                let item = self.operand(target, Kinds::ARRAY, "`fold`", scope).item();
                let initial = self.expr(initial, scope);
                self.fold(initial, &item, query, scope)
            }
            _ => self.described(call, scope),
        }
    }

    fn described(&mut self, call: &'a Call, scope: &Scope<'a>) -> Ty {
        let (builtin, name) = (call.builtin, call.builtin.name);
        let user = &format!("`{name}`");
        let target = match call.target.as_ref().zip(builtin.target) {
            Some((target, _)) if call.has_default() => self.expr(target, &scope.guarded()),
            Some((target, Kinds::ANY)) => self.expr(target, scope),
            Some((target, accepted)) => {
                let target_type = self.operand(target, accepted, user, scope);
                self.check_items(call, target, &target_type, scope);
                target_type
            }
            None => Ty::unknown(),
        };
        let arguments = call.arguments.iter().enumerate().map(|(index, argument)| {
            let parameter = builtin.parameters.get(index).or(builtin.parameters.last());
            let Some((argument, parameter)) = argument.as_ref().zip(parameter) else { return Ty::default() };
            match (parameter.passed, accepted_as(parameter.passed)) {
                (Passed::Query(given), _) => self.query(name, argument, given, &target, scope),
                (_, Some(accepted)) => self.operand(argument, accepted, user, scope),
                (_, None) if name == "concat" => self.operand(argument, Kinds::ARRAY, user, scope),
                (_, None) => self.expr(argument, scope),
            }
        });
        let arguments: Vec<Ty> = arguments.collect();
        self.ruled(call, &target, &arguments, scope)
            .or_else(|| containers::result(call, &target, &arguments))
            .unwrap_or_else(|| returned(builtin.returns, target))
    }

    /// The type of a query's result.
    fn query(&mut self, method: &str, query: &'a Expr, given: Given, target: &Ty, scope: &Scope<'a>) -> Ty {
        let context = match given {
            Given::Unchanged => return self.expr(query, scope),
            Given::Element => containers::element(target),
            Given::Key | Given::ErrorText => Ty::of(Kinds::STRING),
            Given::Tally => Ty::record([("tally", Ty::unknown()), ("value", target.item())]),
            Given::Pair => Ty::record([("left", target.item()), ("right", target.item())]),
            Given::Target => target.clone(),
        };
        let accepted = match method {
            "all" | "any" | "find_by" | "find_all_by" | "sort" => Kinds::BOOL,
            "filter" if self.typed => Kinds::BOOL.or(UNUSABLE),
            "sort_by" | "unique" => SORTABLE,
            "map_each_key" => Kinds::TEXT.or(NO_VALUE),
            _ => return self.expr(query, &scope.with_this(None, context)),
        };
        self.operand(query, accepted, &format!("the query of `{method}`"), &scope.with_this(None, context))
    }

    fn check_items(&mut self, call: &Call, target: &Expr, ty: &Ty, scope: &Scope<'a>) {
        let accepted = match call.builtin.name {
            "join" | "filepath_join" => Kinds::TEXT,
            "sum" | "max" | "min" => Kinds::NUMBER,
            "sort" | "unique" if call.arguments.iter().all(Option::is_none) => SORTABLE,
            _ => return,
        };
        // The list may be empty, and then nothing fails.
        if self.typed
            && let Some(wrong) = ty.item().offending(accepted)
            && self.objects(!ty.item().may_be(accepted), scope)
        {
            self.wrong_items(call.builtin.name, target.span, ty, accepted, wrong);
        }
    }

    /// The results that depend on the scope, or on how an argument is written.
    fn ruled(&mut self, call: &'a Call, target: &Ty, arguments: &[Ty], scope: &Scope<'a>) -> Option<Ty> {
        let first = call.arguments.first().and_then(Option::as_ref);
        Some(match call.builtin.name {
            "deleted" => Ty::of(Kinds::DELETED),
            "nothing" => Ty::of(Kinds::NOTHING),
            "throw" => Ty::default(),
            "not_null" => target.clone().without(Kinds::NULL),
            "not_empty" | "json_schema" => target.clone(),
            "length" | "batch_index" | "batch_size" => Ty::count(),
            "split" if target.is_within(Kinds::STRING) => Ty::array(Ty::of(Kinds::STRING)),
            "uuid_v5" if !target.is_within(Kinds::TEXT) => Ty::any_of(Kinds::STRING.or(Kinds::NULL)),
            // The other message may be flagged, and so of any type.
            "from" => target.clone().join(&Ty::unknown()),
            "from_all" => Ty::array(target.clone().without(UNUSABLE).join(&Ty::unknown())),
            "json" if first.is_none_or(|path| path.as_str() == Some("")) => scope.slots[PAYLOAD].clone(),
            "json" => self.path(scope.slots[PAYLOAD].clone(), first?, scope),
            "get" => self.path(target.clone(), first?, scope),
            "index" if !target.may_be(Kinds::BYTES) => {
                target.item_at(first?.as_literal().and_then(Literal::as_int))
            }
            "filter" if target.is_within(Kinds::ARRAY) => {
                let mut kept = scope.with_this(None, target.item());
                self.assume(first?, true, &mut kept);
                Ty::array(kept.read(&kept.this))
            }
            "map_each" => containers::mapped(target, arguments.first()?),
            _ => return None,
        })
    }

    fn path(&mut self, holder: Ty, dotted: &Expr, scope: &Scope<'a>) -> Ty {
        let Some(segments) = dotted.as_dotted_path() else { return Ty::unknown() };
        segments.iter().fold(holder, |holder, key| self.field(&holder, key, dotted.span, scope))
    }

    /// Follows a map with the type that it is given here. What a recursive use gives is unknown.
    fn apply(&mut self, name: Option<&'a str>, this: Ty, scope: &Scope<'a>) -> Ty {
        let affordable = self.budget > 0 && self.open_maps.len() < MAX_OPEN_MAPS;
        let name = name.filter(|name| affordable && !self.open_maps.contains(name));
        let Some((&name, &map)) = name.and_then(|name| self.maps.get_key_value(name)) else {
            return Ty::any_of(Kinds::ANY.or(UNUSABLE));
        };
        self.open_maps.push(name);
        let definitions = std::mem::take(&mut self.definitions);
        let mut start = scope.for_map(this);
        (start.slots[PAYLOAD], start.slots[KEPT]) =
            (scope.slots[PAYLOAD].clone().join(&Ty::unknown()), Ty::default());
        let mut end = self.statements(&map.statements, start);
        self.definitions = definitions;
        self.open_maps.pop();
        if end.unreachable { Ty::default() } else { end.slots.swap_remove(ROOT) }
    }

    /// Widens the tally until one more item can't change its type.
    fn fold(&mut self, mut tally: Ty, item: &Ty, query: &'a Expr, scope: &Scope<'a>) -> Ty {
        let step = |checker: &mut Self, tally: &Ty| {
            let context = Ty::record([("tally", tally.clone()), ("value", item.clone())]);
            checker.expr(query, &scope.with_this(None, context))
        };
        for _ in 0..MAX_ROUNDS {
            if self.budget == 0 {
                break;
            }
            let next = self.quietly(|checker| step(checker, &tally));
            if tally.covers(&next) {
                if !self.quiet {
                    step(self, &tally);
                }
                return tally;
            }
            tally = tally.join(&next);
        }
        step(self, &Ty::unknown());
        Ty::any_of(Kinds::ANY.or(UNUSABLE))
    }
}

/// The kinds that an argument is converted from; `None` where it is passed as it is.
fn accepted_as(passed: Passed) -> Option<Kinds> {
    match passed {
        Passed::Any | Passed::Query(_) => None,
        Passed::String | Passed::Prepared(_) => Some(Kinds::TEXT),
        Passed::Int | Passed::Float => Some(Kinds::NUMBER),
        Passed::Bool => Some(Kinds::BOOL.or(Kinds::NUMBER)),
        Passed::Array => Some(Kinds::ARRAY),
    }
}

fn returned(returns: Returns, target: Ty) -> Ty {
    match returns {
        Returns::Is(kinds) => Ty::described(kinds),
        Returns::ArrayOf(kinds) => Ty::array(Ty::described(kinds)),
        Returns::ObjectOf(kinds) => Object::open(Ty::described(kinds)).into(),
        Returns::Target if target.may_be(Kinds::TIMESTAMP) => {
            target.derived().join(&Ty::any_of(Kinds::STRING))
        }
        Returns::Target => target.derived(),
        Returns::Element | Returns::ByRule | Returns::Unknown => Ty::unknown(),
    }
}
