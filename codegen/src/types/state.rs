//! Reads the types that only states have: `keyed-state` and `arrow-row`.

use std::time::Duration;

use super::members::MemberKind;
use super::{Primitive, Reader, Shape, Type};
use crate::diagnostic::Diagnostic;
use crate::source::Text;
use crate::yaml::{Section, Yaml};

impl Reader<'_> {
    pub(super) fn state(&mut self, section: &Section, name: &Text) -> Option<Shape> {
        let properties = self.key_and_value(section)?;
        // Keys are held as strings whatever is declared, so the key's type only has to exist.
        self.part(&properties, "key");
        let (key, yaml) = properties.require("value", "{type: u32}", self.cx)?.entry("value")?;
        let form = yaml.get("type");
        let value = match form.and_then(Yaml::as_str) {
            Some("arrow-row") => {
                let row_name = Text::at(&format!("{name}-item-value"), key.span());
                Type::Named(self.define(&row_name, yaml))
            }
            _ => self.nested_any(yaml, key),
        };
        if let Some(Shape::Row { .. }) = value.shape() {
            return Some(Shape::State { row: Some(value.resolved().clone()) });
        }
        if !value.agrees(&Type::Primitive(Primitive::U32)) {
            let at = form.map_or(key.span(), |form| form.span);
            let error = Diagnostic::error(at, format!("the value of a state can't be `{value}`"));
            self.cx.report(
                error.help("use `u32` for a counter, or `arrow-row` with `properties` for anything else"),
            );
        }
        Some(Shape::State { row: None })
    }

    pub(super) fn row(&mut self, section: &Section) -> Option<Shape> {
        let ttl = section.duration("ttl", self.cx).map(|ttl| Duration::from_secs(ttl.as_secs().max(1)));
        Some(Shape::Row { columns: self.members(section, MemberKind::Column)?, ttl })
    }

    pub(super) fn column(&mut self, name: &Text, yaml: &Yaml) -> Type {
        if matches!(name.as_str(), "_key" | "_updated_at") {
            let error = Diagnostic::error(name.span(), format!("every row already has a column `{name}`"));
            self.cx.report(error.help("give this one another name"));
        }
        if let Some(optional) = yaml.get("optional").filter(|optional| optional.as_bool() != Some(false)) {
            let error = Diagnostic::error(optional.span, "a column can't be optional");
            self.cx.report(error.help("remove `optional`: the columns of a new row are zero or empty"));
        }
        let form = yaml.get("type");
        if form.and_then(Yaml::as_str) == Some("timestamp") {
            return Type::I64;
        }
        let ty = self.nested(yaml, name);
        if !ty.is_raw() || ty.primitive() == Some(Primitive::Bytes) {
            let at = form.map_or(name.span(), |form| form.span);
            let error = Diagnostic::error(at, format!("the column `{name}` can't be of type `{ty}`"));
            self.cx.report(error.help("a column is a number, `bool`, `string` or `timestamp`"));
        }
        ty.resolved().clone()
    }
}
