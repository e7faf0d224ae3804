//! Named maps: `map name { .. }`, and the uses of `apply` that name none.

use super::{Parsed, Parser};
use crate::bloblang::ast::{ExprKind, Mapping, Name, NamedMap, StatementKind, Target};
use crate::diagnostic::{Diagnostic, MOST_SHOWN};

impl Parser<'_> {
    /// After `map`.
    pub(super) fn map(&mut self) -> Parsed<NamedMap> {
        let name = self.name("the map's name")?;
        self.space_before("{")?;
        let statements = self.block()?;
        for statement in &statements {
            if let StatementKind::Assign { target: Target::Metadata(_), .. } = statement.kind {
                let error = Diagnostic::error(statement.span, "a map can't set metadata");
                self.note_error(error.help("return the value from the map, and assign it outside"));
            }
        }
        Ok(NamedMap { name, statements })
    }

    /// Adds a map, which came through the import at `imported_by` if there is one.
    pub(super) fn define(&mut self, map: NamedMap, imported_by: Option<&Name>) {
        if let Some(&first) = self.map_names.get(&map.name.text) {
            let span = imported_by.unwrap_or(&map.name).span;
            let error = Diagnostic::error(span, format!("the map `{}` is defined twice", map.name.text));
            return self.note_error(error.also(first, "first defined here"));
        }
        self.map_names.insert(map.name.text.clone(), map.name.span);
        self.maps.push(map);
    }

    pub(super) fn warn_of_missing_maps(&mut self, mapping: &Mapping) {
        mapping.walk(&mut |expr| {
            if let ExprKind::Call(call) = &expr.kind
                && let ("apply", [Some(argument)]) = (call.builtin.name, &call.arguments[..])
                && let Some(name) = argument.as_bytes().map(String::from_utf8_lossy)
                && !self.map_names.contains_key(&*name)
                && self.findings.diagnostics.len() < MOST_SHOWN
            {
                let message = format!("there is no map `{name}`, so this fails whenever it runs");
                let names = mapping.maps.iter().map(|map| &map.name.text);
                self.note_warning(Diagnostic::warning(argument.span, message).suggest(&name, names));
            }
        });
    }
}
