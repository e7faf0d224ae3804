//! The reference page for Bloblang's functions and methods.

use crate::bloblang::library::{Builtin, Example, FAMILIES, Parameter, Presence, Preset, Status};

pub(super) fn page() -> String {
    let mut page = format!(
        "{}\n# Bloblang reference\n\nA name that starts with a dot is a method. Every example is run as a test.\n",
        super::GENERATED
    );
    for family in FAMILIES {
        page += &format!("\n## {}\n", family.title);
        let mut builtins: Vec<_> =
            family.builtins.iter().filter(|builtin| builtin.status != Status::Hidden).collect();
        builtins.sort_by_key(|builtin| builtin.name);
        page.extend(builtins.into_iter().map(entry));
    }
    page
}

fn entry(builtin: &Builtin) -> String {
    let dot = if builtin.target.is_some() { "." } else { "" };
    let parameters: Vec<_> = builtin.parameters.iter().map(parameter).collect();
    let deprecated = if builtin.status == Status::Deprecated { "Deprecated. " } else { "" };
    let Example { mapping, input, output } = builtin.example;
    let comment =
        |label: &str, text: &str| format!("# {label} {}\n", text.trim_end().replace('\n', "\n#      "));
    let input = if matches!(input, "" | "{}") { String::new() } else { comment("in: ", input) };
    format!(
        "\n### `{dot}{}({})`\n\n{deprecated}{}\n\n```coffee\n{}\n{input}{}```\n",
        builtin.name,
        parameters.join(", "),
        builtin.summary,
        mapping.trim_end(),
        comment("out:", output)
    )
}

fn parameter(parameter: &Parameter) -> String {
    let name = parameter.name;
    match parameter.presence {
        Presence::Required => name.to_owned(),
        Presence::Optional => format!("{name}?"),
        Presence::Variadic => format!("{name}..."),
        Presence::Default(Preset::Bool(bool)) => format!("{name}: {bool}"),
        Presence::Default(Preset::Int(int)) => format!("{name}: {int}"),
        Presence::Default(Preset::String(text)) => format!("{name}: {text:?}"),
    }
}
