//! Formatted text and HTML.

use super::{Builtin, Kinds, Parameter, Passed, Preset, Returns};

const fn method(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT, runtime, summary).gives(Kinds::STRING)
}

pub const ALL: &[Builtin] = &[
    method("capitalize", "text::capitalize", "Starts each word with a capital, and lowers the rest.")
        .returns(Returns::Target)
        .example("root = this.port.capitalize()", r#"{"port":"las PALMAS"}"#, "Las Palmas"),
    method("escape_html", "text::escape_html", "Escapes `<`, `>`, `&` and quotes for HTML.").example(
        "root = this.rule.escape_html()",
        r#"{"rule":"depth < 4"}"#,
        "depth &lt; 4",
    ),
    method(
        "format",
        "text::format",
        "Fills in Go's verbs, such as `%v`, `%05d` and `%.2f`, with the arguments.",
    )
    .takes(&[Parameter::new("arguments", Passed::Any).variadic()])
    .example(
        r#"root = "%s: %.1f m".format(this.port, this.tide)"#,
        r#"{"port":"Cork","tide":3.46}"#,
        "Cork: 3.5 m",
    ),
    method(
        "slug",
        "text::slug",
        "Lower-case ASCII words joined by hyphens, with `&` and `@` spelt in a language.",
    )
    .takes(&[Parameter::new("lang", Passed::String).or(Preset::String("en"))])
    .example("root = this.title.slug()", r#"{"title":"Tromsø & Bodø!"}"#, "tromso-and-bodo"),
    method("strip_html", "text::strip_html", "Removes tags, apart from the elements named in `preserve`.")
        .takes(&[Parameter::new("preserve", Passed::Array).optional()])
        .example(
            r#"root = content().strip_html(["b"])"#,
            "<p>Gale <b>warning</b></p>",
            "Gale <b>warning</b>",
        ),
    method("unescape_html", "text::unescape_html", "Replaces HTML entities with their characters.").example(
        "root = content().unescape_html()",
        "12&deg;C &amp; rising",
        "12°C & rising",
    ),
];
