//! How errors name a type.

use std::fmt;

use super::{Ty, UNUSABLE};
use crate::bloblang::library::Kinds;

/// Its name in YAML, or the nearest to one.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.sure.without(UNUSABLE) == Kinds::NONE { self.kinds() } else { self.sure };
        let present = shown.without(UNUSABLE);
        if present == Kinds::NONE {
            return f.write_str(match shown {
                Kinds::DELETED => "deleted()",
                _ if shown.meets(Kinds::NULL) => "null",
                _ => "nothing",
            });
        }
        if self.sure.meets(UNUSABLE) {
            f.write_str("optional ")?;
        }
        if let Some(declared) = &self.declared {
            return declared.ty.fmt(f);
        }
        if present == Kinds::ANY.without(Kinds::NULL) {
            return f.write_str("unknown");
        }
        let list = match self.item() {
            item if present.meets(Kinds::ARRAY) && item.sure != Kinds::NONE => format!("list of {item}"),
            _ => "list".to_owned(),
        };
        let names = [
            (Kinds::BOOL, "bool"),
            (Kinds::INT, "i64"),
            (Kinds::FLOAT, "f64"),
            (Kinds::STRING, "string"),
            (Kinds::BYTES, "bytes"),
            (Kinds::TIMESTAMP, "timestamp"),
            (Kinds::ARRAY, &list),
            (Kinds::OBJECT, "object"),
        ];
        let names: Vec<_> =
            names.iter().filter(|(kind, _)| present.meets(*kind)).map(|(_, name)| *name).collect();
        f.write_str(&names.join(" or "))
    }
}

/// Such as "a string or a list".
pub fn kind_names(kinds: Kinds) -> String {
    let kinds = if kinds.meets(Kinds::STRING) { kinds.without(Kinds::BYTES) } else { kinds };
    let names = [
        (Kinds::BOOL, "a bool"),
        (Kinds::NUMBER, "a number"),
        (Kinds::STRING, "a string"),
        (Kinds::BYTES, "bytes"),
        (Kinds::TIMESTAMP, "a timestamp"),
        (Kinds::ARRAY, "a list"),
        (Kinds::OBJECT, "an object"),
    ];
    let names: Vec<_> = names.iter().filter(|(kind, _)| kinds.meets(*kind)).map(|(_, name)| *name).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}
