//! The reference page for components.

use crate::components::{self, Component, Field, Kind, Presence, Type, root};
use crate::diagnostic::quoted_list;

pub(super) fn page() -> String {
    let mut page = format!(
        "{}\n# Component reference\n\n## Top-level fields\n{}",
        super::GENERATED,
        table(root::FIELDS)
    );
    for kind in Kind::ALL {
        let title = kind.name().replace('_', " ");
        page += &format!("\n## {}{}s\n", title[..1].to_uppercase(), &title[1..]);
        let mut components: Vec<_> = components::of_kind(kind).collect();
        components.sort_by_key(|component| component.name);
        page.extend(components.into_iter().map(entry));
    }
    page
}

fn entry(component: &Component) -> String {
    let Component { name, summary, example, .. } = component;
    let is_block = example.trim_end().contains('\n')
        || example.starts_with("- ")
        || component.own_fields().iter().any(|field| example.starts_with(field.name));
    let example = match is_block {
        true => example.lines().map(|line| format!("\n  {line}")).collect(),
        false => format!(" {}", example.trim_end()),
    };
    let fields = table(fields_within(component.settings).0);
    format!(
        "\n### `{name}` {}\n\n{summary}\n\n```yaml\n{name}:{example}\n```\n{fields}",
        component.kind.name()
    )
}

fn table(fields: &[Field]) -> String {
    let rows = rows("", fields);
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n{rows}")
    }
}

fn rows(prefix: &str, fields: &[Field]) -> String {
    let shown = fields.iter().filter(|field| !matches!(field.ty, Type::Derived));
    let rows = shown.map(|field| {
        let default = match (field.presence, field.ty) {
            (Presence::Default(default), _) => format!("`{default}`"),
            (Presence::Optional, _) | (_, Type::Object(..) | Type::Refused(_)) => String::new(),
            (Presence::Required, _) => "required".to_owned(),
        };
        let summary = if let Type::Refused(reason) = field.ty { reason } else { field.summary };
        let cells = [format!("`{prefix}{}`", field.name), type_name(field.ty), default, summary.to_owned()];
        let (nested, step) = fields_within(field.ty);
        let row = cells.map(|cell| cell.replace('|', "\\|")).join(" | ");
        format!("| {row} |\n{}", rows(&format!("{prefix}{}{step}.", field.name), nested))
    });
    rows.collect()
}

/// The fields of an object, or of a list's objects, and how a path steps into them.
fn fields_within(ty: Type) -> (&'static [Field], &'static str) {
    match ty {
        Type::Object(_, fields) => (fields, ""),
        Type::List(item) => (fields_within(*item).0, "[]"),
        Type::Map(value) => (fields_within(*value).0, ".*"),
        _ => (&[], ""),
    }
}

fn type_name(ty: Type) -> String {
    let name = match ty {
        Type::Bool => "bool",
        Type::Int | Type::Count => "integer",
        Type::Float => "number",
        Type::String => "text",
        Type::Duration => "duration",
        Type::Interpolated => "interpolated text",
        Type::Mapping => "Bloblang",
        Type::Json | Type::Raw => "any",
        Type::Processors => "list of processor",
        Type::Object(..) => "object",
        Type::Derived | Type::Refused(_) => "not supported",
        Type::Component(kind) => kind.name(),
        Type::Choice(names) => return quoted_list(names),
        Type::Resource(kind) => return format!("{} label", kind.name()),
        Type::List(item) => return format!("list of {}", type_name(*item)),
        Type::Map(value) => return format!("map of {}", type_name(*value)),
    };
    name.to_owned()
}
