//! Methods of objects, and those that take a dotted path.

use super::checks::{is_other_than_string, refuse_if};
use super::{Builtin, Kinds, Objection, Parameter, Passed, Preset, Returns};
use crate::bloblang::ast::Expr;

const fn object(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::OBJECT, runtime, summary).returns(Returns::ByRule)
}

const PATH: &[Parameter] = &[Parameter::new("path", Passed::String)];
const PATHS: &[Parameter] = &[Parameter::new("paths", Passed::Any).variadic()];
const WITH: &[Parameter] = &[Parameter::new("with", Passed::Any)];

pub const ALL: &[Builtin] = &[
    Builtin::method(
        "assign",
        Kinds::CONTAINER,
        "methods::merging::assign",
        "Merges another object in, at every depth; where keys collide, its value wins.",
    )
    .takes(WITH)
    .returns(Returns::ByRule)
    .example(
        r#"root = {"size": "M", "count": 1}.assign(this)"#,
        r#"{"size":"L"}"#,
        r#"{"count":1,"size":"L"}"#,
    ),
    Builtin::method(
        "collapse",
        Kinds::CONTAINER,
        "methods::objects::collapse",
        "Gives one flat object, whose keys are the dotted paths of the scalars.",
    )
    .takes(&[Parameter::new("include_empty", Passed::Bool).or(Preset::Bool(false))])
    .gives(Kinds::OBJECT)
    .example("root = this.collapse()", r#"{"cpu":{"load":[1,3]}}"#, r#"{"cpu.load.0":1,"cpu.load.1":3}"#),
    Builtin::method(
        "exists",
        Kinds::ANY,
        "methods::objects::exists",
        "Tells whether a dotted path leads to a value, even to null.",
    )
    .takes(PATH)
    .gives(Kinds::BOOL)
    .example(
        r#"root = [this.exists("user.id"), this.exists("user.age")]"#,
        r#"{"user":{"id":null}}"#,
        "[true,false]",
    ),
    object(
        "explode",
        "methods::objects::explode",
        "Copies the object for each item or entry at a path, which takes the place of them all.",
    )
    .takes(PATH)
    .gives(Kinds::CONTAINER)
    .example(
        r#"root = this.explode("to")"#,
        r#"{"n":1,"to":["ada","bo"]}"#,
        r#"[{"n":1,"to":"ada"},{"n":1,"to":"bo"}]"#,
    ),
    Builtin::method(
        "get",
        Kinds::ANY,
        "methods::objects::get",
        "Reads a dotted path; null if it leads nowhere.",
    )
    .takes(PATH)
    .returns(Returns::ByRule)
    .example("root = this.labels.get(this.lang)", r#"{"lang":"sv","labels":{"sv":"hej"}}"#, "hej"),
    object(
        "key_values",
        "methods::objects::key_values",
        "Gives `{key, value}` for each entry, in the order of the keys.",
    )
    .example("root = this.key_values()", r#"{"tea":2}"#, r#"[{"key":"tea","value":2}]"#),
    object("keys", "methods::objects::keys", "Gives the keys, sorted.")
        .returns(Returns::ArrayOf(Kinds::STRING))
        .example("root = this.keys()", r#"{"tea":2,"cake":1}"#, r#"["cake","tea"]"#),
    Builtin::method(
        "merge",
        Kinds::CONTAINER,
        "methods::merging::merge",
        "Merges another object in, at every depth; values whose keys collide are gathered in an array.",
    )
    .takes(WITH)
    .returns(Returns::ByRule)
    .example(
        r#"root = this.merge({"tag": "sale"})"#,
        r#"{"id":1,"tag":"new"}"#,
        r#"{"id":1,"tag":["new","sale"]}"#,
    ),
    Builtin::method(
        "squash",
        Kinds::ARRAY,
        "methods::merging::squash",
        "Merges an array of objects into one, as `merge` does.",
    )
    .gives(Kinds::OBJECT)
    .example("root = this.squash()", r#"[{"x":1},{"x":2,"y":3}]"#, r#"{"x":[1,2],"y":3}"#),
    object("values", "methods::objects::values", "Gives the values, in the order of their keys.").example(
        "root = this.values()",
        r#"{"tea":2,"cake":1}"#,
        "[1,2]",
    ),
    object(
        "with",
        "methods::picking::with",
        "Keeps only the given paths. In an array, a segment is an index or `*`.",
    )
    .takes(PATHS)
    .checked(only_strings)
    .example(
        r#"root = this.with("id", "user.name")"#,
        r#"{"id":1,"ip":"x","user":{"age":9,"name":"Bo"}}"#,
        r#"{"id":1,"user":{"name":"Bo"}}"#,
    ),
    object(
        "without",
        "methods::picking::without",
        "Removes the given paths. In an array, a segment is an index or `*`.",
    )
    .takes(PATHS)
    .checked(only_strings)
    .example(
        r#"root = this.without("ip", "cards.*.pin")"#,
        r#"{"ip":"x","cards":[{"id":1,"pin":2}]}"#,
        r#"{"cards":[{"id":1}]}"#,
    ),
];

fn only_strings(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    refuse_if(arguments.iter().flatten().any(is_other_than_string), "every path must be a string")
}
