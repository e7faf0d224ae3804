//! Methods of strings. Most take bytes too, and then give bytes.

use super::checks::{is_other_than_string, items, refuse_if};
use super::{Builtin, Kinds, Objection, Parameter, Passed, Returns, Status};
use crate::bloblang::ast::{Expr, Literal};

const fn text(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT, runtime, summary).returns(Returns::Target)
}

/// One that also takes a timestamp, as its text, and always gives a string.
const fn spelling(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT.or(Kinds::TIMESTAMP), runtime, summary).gives(Kinds::STRING)
}

const VALUE: &[Parameter] = &[Parameter::new("value", Passed::String)];

const REPLACE_ALL: Builtin =
    text("replace_all", "methods::strings::replace_all", "Replaces every `old` with `new`.")
        .takes(&[Parameter::new("old", Passed::String), Parameter::new("new", Passed::String)])
        .example(r#"root = this.phone.replace_all(" ", "")"#, r#"{"phone":"020 7946 0000"}"#, "02079460000");

const REPLACE_ALL_MANY: Builtin = text(
    "replace_all_many",
    "methods::strings::replace_all_many",
    "Runs `replace_all` for each pair in `[old, new, old, new, ...]`, in turn.",
)
.takes(&[Parameter::new("values", Passed::Array)])
.checked(pairs_of_strings)
.example(r#"root = this.sum.replace_all_many([".", "", ",", "."])"#, r#"{"sum":"1.234,50"}"#, "1234.50");

pub const ALL: &[Builtin] = &[
    spelling("escape_url_query", "methods::escapes::escape_url_query", "Escapes text for a URL's query.")
        .example("root = this.q.escape_url_query()", r#"{"q":"tea & café"}"#, "tea+%26+caf%C3%A9"),
    Builtin::method(
        "filepath_join",
        Kinds::ARRAY,
        "methods::file_paths::filepath_join",
        "Joins the parts of a path, and resolves `.` and `..`.",
    )
    .gives(Kinds::STRING)
    .example(
        r#"root = ["logs/", "old/..", this.name].filepath_join()"#,
        r#"{"name":"a.log"}"#,
        "logs/a.log",
    ),
    spelling("filepath_split", "methods::file_paths::filepath_split", "Splits a path after its last `/`.")
        .returns(Returns::ArrayOf(Kinds::STRING))
        .example("root = this.path.filepath_split()", r#"{"path":"logs/a.log"}"#, r#"["logs/","a.log"]"#),
    text("has_prefix", "methods::strings::has_prefix", "Tells whether the text starts with `value`.")
        .takes(VALUE)
        .gives(Kinds::BOOL)
        .example(r#"root = this.url.has_prefix("https:")"#, r#"{"url":"http://shop.example"}"#, "false"),
    text("has_suffix", "methods::strings::has_suffix", "Tells whether the text ends with `value`.")
        .takes(VALUE)
        .gives(Kinds::BOOL)
        .example(r#"root = this.name.has_suffix(".csv")"#, r#"{"name":"sales.csv"}"#, "true"),
    text("index_of", "methods::strings::index_of", "Gives the byte offset of the first `value`, or -1.")
        .takes(VALUE)
        .gives(Kinds::INT)
        .example(r#"root = this.email.index_of("@")"#, r#"{"email":"ada@shop.example"}"#, "3"),
    Builtin::method("join", Kinds::ARRAY, "methods::strings::join", "Joins an array of strings.")
        .takes(&[Parameter::new("delimiter", Passed::String).optional()])
        .gives(Kinds::STRING)
        .example(r#"root = this.stops.join(" > ")"#, r#"{"stops":["Bern","Chur"]}"#, "Bern > Chur"),
    text("lowercase", "methods::letter_case::lowercase", "Lowers each letter.").example(
        "root = this.city.lowercase()",
        r#"{"city":"ÅRHUS"}"#,
        "århus",
    ),
    spelling("quote", "methods::escapes::quote", "Puts text in double quotes, with Go's escapes.").example(
        "root = this.line.quote()",
        r#"{"line":"a\tb\u0000"}"#,
        r#""a\tb\x00""#,
    ),
    text("repeat", "methods::strings::repeat", "Repeats the text.")
        .takes(&[Parameter::new("count", Passed::Int).checked(not_negative)])
        .example(r#"root = "*".repeat(this.stars)"#, r#"{"stars":4}"#, "****"),
    REPLACE_ALL,
    REPLACE_ALL.alias("replace", Status::Hidden).example(
        r#"root = this.s.replace("-", "/")"#,
        r#"{"s":"1-2-3"}"#,
        "1/2/3",
    ),
    REPLACE_ALL_MANY,
    REPLACE_ALL_MANY.alias("replace_many", Status::Hidden).example(
        r#"root = this.s.replace_many(["a", "b", "b", "c"])"#,
        r#"{"s":"ab"}"#,
        "cc",
    ),
    text("reverse", "methods::strings::reverse", "Reverses a string's characters, or bytes.").example(
        "root = this.word.reverse()",
        r#"{"word":"étal"}"#,
        "laté",
    ),
    text(
        "split",
        "methods::strings::split",
        "Cuts text at each `delimiter`; with an empty one, into characters.",
    )
    .takes(&[Parameter::new("delimiter", Passed::String)])
    .returns(Returns::ArrayOf(Kinds::TEXT))
    .example(r#"root = this.row.split(";")"#, r#"{"row":"tea;;2"}"#, r#"["tea","","2"]"#),
    text(
        "trim",
        "methods::strings::trim",
        "Removes white space, or any of the characters in `cutset`, from both ends.",
    )
    .takes(&[Parameter::new("cutset", Passed::String).optional()])
    .example(r#"root = this.tag.trim().trim("<>")"#, r#"{"tag":" <new> "}"#, "new"),
    text("trim_prefix", "methods::strings::trim_prefix", "Removes `prefix`, if the text starts with it.")
        .takes(&[Parameter::new("prefix", Passed::String)])
        .example(r#"root = this.tag.trim_prefix("v")"#, r#"{"tag":"v2.1"}"#, "2.1"),
    text("trim_suffix", "methods::strings::trim_suffix", "Removes `suffix`, if the text ends with it.")
        .takes(&[Parameter::new("suffix", Passed::String)])
        .example(r#"root = this.name.trim_suffix(".gz")"#, r#"{"name":"a.tar.gz"}"#, "a.tar"),
    spelling("unescape_url_query", "methods::escapes::unescape_url_query", "Undoes `escape_url_query`.")
        .example("root = this.q.unescape_url_query()", r#"{"q":"tea+%26+cake"}"#, "tea & cake"),
    spelling(
        "unquote",
        "methods::escapes::unquote",
        "Undoes `quote`. Also reads Go's raw strings and characters.",
    )
    .example("root = this.field.unquote()", r#"{"field":"\"caf\\u00e9\""}"#, "café"),
    text("uppercase", "methods::letter_case::uppercase", "Raises each letter.").example(
        "root = this.street.uppercase()",
        r#"{"street":"große allee"}"#,
        "GROßE ALLEE",
    ),
];

fn not_negative(count: &Literal) -> Result<(), Objection> {
    refuse_if(count.as_int().is_some_and(i64::is_negative), "`count` can't be negative")
}

fn pairs_of_strings(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let values = arguments[0].as_ref().and_then(items).unwrap_or_default();
    let wrong = values.len() % 2 == 1 || values.iter().any(is_other_than_string);
    refuse_if(wrong, "`values` must hold strings in pairs: each old one, then its replacement")
}
