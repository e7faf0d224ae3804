//! Methods of arrays, some of which strings and objects share.

use super::checks::{int_or, items, refuse_if};
use super::{Builtin, Kinds, Objection, Parameter, Passed, Returns};
use crate::bloblang::ast::Expr;

const fn array(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::ARRAY, runtime, summary).gives(Kinds::ARRAY)
}

const SEQUENCE: Kinds = Kinds::ARRAY.or(Kinds::TEXT);
const VALUE: &[Parameter] = &[Parameter::new("value", Passed::Any)];
const ARRAYS: &[Parameter] = &[Parameter::new("arrays", Passed::Any).variadic()];

pub const ALL: &[Builtin] = &[
    array("append", "methods::arrays::append", "Adds the arguments at the end.")
        .takes(&[Parameter::new("values", Passed::Any).variadic()])
        .returns(Returns::ByRule)
        .example(
            r#"root = this.steps.append("paid", "sent")"#,
            r#"{"steps":["new"]}"#,
            r#"["new","paid","sent"]"#,
        ),
    array("concat", "methods::arrays::concat", "Adds the items of other arrays at the end.")
        .takes(ARRAYS)
        .checked(only_arrays)
        .returns(Returns::ByRule)
        .example("root = this.to.concat(this.cc)", r#"{"to":["ada"],"cc":["bo"]}"#, r#"["ada","bo"]"#),
    Builtin::method(
        "contains",
        SEQUENCE.or(Kinds::OBJECT),
        "methods::arrays::contains",
        "Tells whether `value` is part of a string, an item of an array or a value of an object.",
    )
    .takes(VALUE)
    .gives(Kinds::BOOL)
    .example("root = [502, 503].contains(this.status)", r#"{"status":503}"#, "true"),
    array("enumerated", "methods::arrays::enumerated", "Turns each item into `{index, value}`.")
        .returns(Returns::ByRule)
        .example("root = this.enumerated()", r#"["gold"]"#, r#"[{"index":0,"value":"gold"}]"#),
    array("find", "methods::arrays::find", "Gives the index of the first item equal to `value`, or -1.")
        .takes(VALUE)
        .gives(Kinds::INT)
        .example(r#"root = ["low", "mid", "high"].find(this.level)"#, r#"{"level":"high"}"#, "2"),
    array("find_all", "methods::arrays::find_all", "Gives the index of every item equal to `value`.")
        .takes(VALUE)
        .returns(Returns::ArrayOf(Kinds::INT))
        .example("root = this.find_all(null)", "[null,4,null]", "[0,2]"),
    array("flatten", "methods::arrays::flatten", "Replaces each item that is an array with its items.")
        .returns(Returns::ByRule)
        .example("root = this.flatten()", "[1,[2,[3]]]", "[1,2,[3]]"),
    Builtin::method(
        "index",
        Kinds::ARRAY.or(Kinds::BYTES),
        "methods::arrays::index",
        "Gives an item or a byte, and fails if there is none. A negative index counts from the end.",
    )
    .takes(&[Parameter::new("index", Passed::Int)])
    .returns(Returns::Element)
    .example("root = this.laps.index(-1)", r#"{"laps":[61,59,58]}"#, "58"),
    Builtin::method(
        "length",
        SEQUENCE.or(Kinds::OBJECT),
        "methods::arrays::length",
        "Counts the bytes of a string, the items of an array or the keys of an object.",
    )
    .gives(Kinds::INT)
    .example("root = [this.length(), this.city.length()]", r#"{"city":"Malmö"}"#, "[1,6]"),
    Builtin::method(
        "slice",
        SEQUENCE,
        "methods::arrays::slice",
        "Gives the items or bytes from `low` up to `high`. Negative bounds count from the end.",
    )
    .takes(&[Parameter::new("low", Passed::Int), Parameter::new("high", Passed::Int).optional()])
    .checked(bounds_in_order)
    .returns(Returns::Target)
    .example("root = this.account.slice(-4)", r#"{"account":"99120456"}"#, "0456"),
    array("zip", "methods::arrays::zip", "Groups the items that have one index in arrays of one length.")
        .takes(ARRAYS)
        .checked(arrays_of_one_length)
        .returns(Returns::ArrayOf(Kinds::ARRAY))
        .example("root = this.x.zip(this.y)", r#"{"x":[1,2],"y":[8,9]}"#, "[[1,8],[2,9]]"),
];

fn only_arrays(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let wrong =
        arguments.iter().flatten().any(|argument| argument.is_constant() && items(argument).is_none());
    refuse_if(wrong, "every argument must be an array")
}

fn arrays_of_one_length(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    only_arrays(arguments)?;
    let lengths = || arguments.iter().flatten().filter_map(items).map(<[Expr]>::len);
    refuse_if(lengths().min() != lengths().max(), "the arrays must have the same length")
}

fn bounds_in_order(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let bounds = int_or(&arguments[0], None).zip(int_or(&arguments[1], None));
    refuse_if(bounds.is_some_and(|(low, high)| high > 0 && low >= high), "`low` must be less than `high`")
}
