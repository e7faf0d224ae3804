//! Regular expressions.

use pipesmith_dialects::regex;

use super::checks::refuse;
use super::{Builtin, Kinds, Parameter, Passed, Returns, Status};

const PATTERN: Parameter = Parameter::new("pattern", Passed::Prepared("regex::Pattern"))
    .checked(|pattern| refuse(pattern, regex::parse));

const fn method(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::TEXT, runtime, summary).takes(&[PATTERN])
}

const REPLACE_ALL: Builtin = method(
    "re_replace_all",
    "regex::replace_all",
    "Replaces every match. `$1` and `${name}` stand for groups.",
)
.takes(&[PATTERN, Parameter::new("value", Passed::String)])
.gives(Kinds::STRING)
.example(
    r#"root = this.size.re_replace_all("([0-9]+)x([0-9]+)", "$2 by $1")"#,
    r#"{"size":"30x40"}"#,
    "40 by 30",
);

pub const ALL: &[Builtin] = &[
    method("re_find_all", "regex::find_all", "The text of every match.")
        .returns(Returns::ArrayOf(Kinds::STRING))
        .example(
            r#"root = this.note.re_find_all("[A-Z]{3}")"#,
            r#"{"note":"from OSL to LIS"}"#,
            r#"["OSL","LIS"]"#,
        ),
    method("re_find_all_object", "regex::find_all_object", "An object of groups for every match.")
        .returns(Returns::ArrayOf(Kinds::OBJECT))
        .example(
            r#"root = this.load.re_find_all_object("(?P<kg>[0-9]+)kg")"#,
            r#"{"load":"5kg, 12kg"}"#,
            r#"[{"0":"5kg","kg":"5"},{"0":"12kg","kg":"12"}]"#,
        ),
    method(
        "re_find_all_submatch",
        "regex::find_all_submatch",
        "For every match, its text and then its groups.",
    )
    .returns(Returns::ArrayOf(Kinds::ARRAY))
    .example(
        r#"root = this.seats.re_find_all_submatch("([0-9]+)([A-F])")"#,
        r#"{"seats":"4C 17A"}"#,
        r#"[["4C","4","C"],["17A","17","A"]]"#,
    ),
    method(
        "re_find_object",
        "regex::find_object",
        "The first match's groups, by name or else number; `{}` if none.",
    )
    .returns(Returns::ObjectOf(Kinds::TEXT))
    .example(
        r#"root = this.code.re_find_object("(?P<depot>[A-Z]+)-").depot"#,
        r#"{"code":"BGO-7"}"#,
        "BGO",
    ),
    method("re_match", "regex::is_match", "Whether the pattern matches anywhere in the text.")
        .gives(Kinds::BOOL)
        .example(r#"root = this.zip.re_match("^[0-9]{4}$")"#, r#"{"zip":"5003"}"#, "true"),
    REPLACE_ALL,
    REPLACE_ALL.alias("re_replace", Status::Hidden).example(
        r#"root = this.pin.re_replace("[0-9]", "*")"#,
        r#"{"pin":"4821"}"#,
        "****",
    ),
];
