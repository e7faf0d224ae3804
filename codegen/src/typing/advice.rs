//! The labels and fixes that type errors share.

use super::ty::{Ty, UNUSABLE};
use crate::bloblang::library::Kinds;
use crate::diagnostic::{Diagnostic, MOST_LISTED, nearest, quoted_list};
use crate::source::{Sources, Span};
use crate::types::{Member, Type};

/// The text of an expression, if it is short enough to repeat.
fn brief(sources: &Sources, at: Span) -> Option<&str> {
    const LONGEST: usize = 48;
    Some(sources.snippet(at).trim())
        .filter(|text| (1..=LONGEST).contains(&text.len()) && !text.contains('\n'))
}

/// What a sentence calls an expression.
pub fn quoted(sources: &Sources, at: Span) -> String {
    brief(sources, at).map_or_else(|| "this value".to_owned(), |text| format!("`{text}`"))
}

/// Points at the declaration that gave a value its type.
pub fn declared_at(error: Diagnostic, ty: &Ty) -> Diagnostic {
    match &ty.declared {
        Some(declared) if error.related.iter().all(|(span, _)| *span != declared.span) => {
            error.also(declared.span, "its type is declared here")
        }
        _ => error,
    }
}

/// Says why the expression `at` may be null, and how to deal with that.
pub fn optional(error: Diagnostic, sources: &Sources, at: Span, ty: &Ty) -> Diagnostic {
    let error = ty.optional_at.into_iter().fold(error, |error, span| error.also(span, "it is optional here"));
    let fallbacks =
        [(Kinds::STRING, r#""""#), (Kinds::NUMBER, "0"), (Kinds::BOOL, "false"), (Kinds::ARRAY, "[]")];
    let fallback = fallbacks.iter().find(|(kinds, _)| ty.sure.meets(*kinds) && ty.words.is_none());
    let fallback = fallback.map_or("...", |(_, literal)| literal);
    match brief(sources, at).filter(|text| !text.contains(' ')) {
        Some(text) => error.help(format!(
            "give it a fallback, as in `{text}.or({fallback})`, or test `{text} != null` first"
        )),
        None => error.help(format!("give it a fallback with `.or({fallback})`, or an `else`")),
    }
}

/// Says how to get from `ty` to one of the kinds that are `wanted`.
pub fn conversion(error: Diagnostic, ty: &Ty, wanted: Kinds) -> Diagnostic {
    let given = ty.kinds().without(UNUSABLE);
    let fits = |ty: &Ty| ty.may_be(wanted) && ty.offending(wanted.or(UNUSABLE)).is_none();
    let field = ty.object().and_then(|object| object.fields.iter().find(|(_, field)| fits(field)));
    error.help(match field {
        _ if given.meets(wanted) => {
            r#"tell its cases apart first, with a test such as `.type() == "string"`"#.into()
        }
        Some((key, _)) => format!("use one of its fields, such as `.{key}`"),
        _ if given == Kinds::NONE => "it never has a value here; look at the tests that lead to it".into(),
        _ if given.meets(Kinds::ARRAY) && wanted.meets(Kinds::STRING) && fits(&ty.item()) => {
            r#"join the items with `.join(",")`, or work on each with `.map_each(item -> ...)`"#.into()
        }
        _ if wanted.meets(Kinds::BOOL) => "make it a test, such as `... > 0` or `... == \"yes\"`".into(),
        _ if wanted.meets(Kinds::STRING) => "convert it with `.string()`".into(),
        _ if wanted.meets(Kinds::NUMBER) && given.meets(Kinds::TEXT) => "convert it with `.number()`".into(),
        _ if wanted.meets(Kinds::NUMBER) && given.meets(Kinds::ARRAY) => {
            "use `.length()`, `.sum()` or one item, as in `.index(0)`".into()
        }
        _ if wanted.meets(Kinds::NUMBER) && given.meets(Kinds::TIMESTAMP) => {
            "convert it with `.ts_unix()`".into()
        }
        _ if wanted.meets(Kinds::NUMBER) => "choose a number, as in `if ... { 1 } else { 0 }`".into(),
        _ if wanted.meets(Kinds::ARRAY) && given.meets(Kinds::TEXT) => {
            r#"make a list of it, with `[...]` or `.split(",")`"#.into()
        }
        _ if wanted.meets(Kinds::ARRAY) => "make a list of it, with `[...]`".into(),
        _ if given.meets(Kinds::ARRAY) => "use one item, as in `.index(0)`".into(),
        _ => String::from(r#"make an object of it, as in `{"name": ...}`"#),
    })
}

/// Offers the name that was probably meant, or else all that there are and the `other_way` out.
pub fn among<'n>(
    error: Diagnostic,
    name: &str,
    names: impl Iterator<Item = &'n str>,
    other_way: &str,
) -> Diagnostic {
    let names: Vec<_> = names.collect();
    match nearest(name, names.iter().copied()) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None if (1..=MOST_LISTED).contains(&names.len()) => {
            error.help(format!("use one of {}, {other_way}", quoted_list(names)))
        }
        None => error.help(format!("check the spelling, {other_way}")),
    }
}

pub fn no_such_variant(ty: &Type, variants: &[Member], name: &str, at: Span) -> Diagnostic {
    let mut error = Diagnostic::error(at, format!("`{ty}` has no variant `{name}`"));
    if let Type::Named(declaration) = ty {
        error = error.also(declaration.span, format!("`{ty}` is declared here"));
    }
    among(error, name, variants.iter().map(|variant| variant.read[0].as_str()), "or declare the variant")
}
