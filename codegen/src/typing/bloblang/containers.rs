//! What the methods that rearrange arrays and objects give.

use crate::bloblang::ast::{Call, Name};
use crate::bloblang::library::Kinds;
use crate::typing::ty::{NO_VALUE, Object, Ty};

/// `None` where no more is known than the method's description says.
pub(super) fn result(call: &Call, target: &Ty, arguments: &[Ty]) -> Option<Ty> {
    Some(match call.builtin.name {
        "append" => Ty::array(arguments.iter().fold(target.item(), Ty::join).doubting(NO_VALUE)),
        "concat" => Ty::array(arguments.iter().fold(target.item(), |items, array| items.join(&array.item()))),
        "flatten" => Ty::array(target.item().without(Kinds::ARRAY).join(&target.item().item())),
        "enumerated" => Ty::array(Ty::record([("index", Ty::count()), ("value", target.item())])),
        "key_values" => Ty::array(entry(target)),
        "values" => Ty::array(target.any_member()),
        "without" => without(call, target).unwrap_or_else(|| Ty::of(Kinds::OBJECT)),
        "with" => with(call, target).unwrap_or_else(|| Ty::of(Kinds::OBJECT)),
        name @ ("assign" | "merge") => merged(target, arguments.first()?, name == "assign")?,
        _ => return None,
    })
}

/// What a query over an array or an object is given.
pub(super) fn element(container: &Ty) -> Ty {
    match (container.may_be(Kinds::ARRAY), container.may_be(Kinds::OBJECT)) {
        (true, false) => container.item(),
        (false, true) => entry(container),
        _ => Ty::unknown(),
    }
}

fn entry(object: &Ty) -> Ty {
    Ty::record([("key", Ty::of(Kinds::STRING)), ("value", object.any_member())])
}

/// `map_each`, whose query drops an item with `deleted()` and keeps it with nothing.
pub(super) fn mapped(container: &Ty, result: &Ty) -> Ty {
    let replacing = |before| result.clone().without(NO_VALUE).or_unchanged(result, &before);
    match container.kinds() {
        Kinds::ARRAY => Ty::array(replacing(container.item())),
        Kinds::OBJECT => Object::open(replacing(container.any_member())).into(),
        _ => Ty::any_of(Kinds::CONTAINER),
    }
}

fn without(call: &Call, target: &Ty) -> Option<Ty> {
    call.arguments.iter().flatten().try_fold(target.clone(), |mut object, path| {
        let names: Vec<_> = path
            .as_dotted_path()?
            .iter()
            .map(|&key| Name { text: key.to_owned(), span: path.span })
            .collect();
        object.assign(&names, &Ty::of(Kinds::DELETED));
        Some(object)
    })
}

fn with(call: &Call, target: &Ty) -> Option<Ty> {
    let fields = call.arguments.iter().flatten().map(|path| {
        let (key, member) = match path.as_dotted_path()?[..] {
            [key] if target.lacks(key) => (key, target.member(key).doubtful()),
            [key] => (key, target.member(key)),
            [key, ..] => (key, Ty::any_of(Kinds::ANY.or(Kinds::NOTHING))),
            [] => return None,
        };
        Some((key.to_owned(), member))
    });
    Some(Object::of(fields.collect::<Option<Vec<_>>>()?).into())
}

/// `assign`, where the other's values `win`, or `merge`. What is merged at a deeper level is unknown.
fn merged(target: &Ty, other: &Ty, win: bool) -> Option<Ty> {
    let [one, two] = [target, other].map(|side| side.object().filter(|_| side.is_within(Kinds::OBJECT)));
    let (one, two) = one.zip(two)?;
    let fields = one.fields.keys().chain(two.fields.keys()).map(|key| {
        let (old, new) = (target.member(key), other.member(key));
        let field = match (one.lacks(key), two.lacks(key)) {
            (true, _) => new.join(&one.rest),
            (_, true) => old.join(&two.rest),
            _ if win && !new.may_be(Kinds::CONTAINER.or(Kinds::NULL)) && !old.may_be(Kinds::CONTAINER) => {
                new.clone().without(Kinds::NOTHING).or_unchanged(&new, &old)
            }
            _ => Ty::any_of(Kinds::ANY.or(Kinds::NOTHING)),
        };
        (key.clone(), field)
    });
    let rest = if one.rest.is_never() && two.rest.is_never() { Ty::default() } else { Ty::unknown() };
    Some(Object { rest, sealed: one.sealed && two.sealed, ..Object::of(fields) }.into())
}
