//! Methods that change or test a value's type.

use super::{Builtin, Kinds, Parameter, Passed, Returns};

const NUMERIC: Kinds = Kinds::NUMBER.or(Kinds::TEXT);

pub const ALL: &[Builtin] = &[
    Builtin::method("array", Kinds::ANY, "methods::coercion::array", "Wraps the value in an array, unless it is one.")
        .gives(Kinds::ARRAY)
        .example("root = [this.to.array(), this.cc.array()]", r#"{"to":"ada","cc":["bo"]}"#, r#"[["ada"],["bo"]]"#),
    Builtin::method("bool", NUMERIC.or(Kinds::BOOL), "methods::coercion::bool", "Reads `true`, `t`, `1` and their opposites; a number is true unless it is zero. `default` covers any failure.")
        .takes(&[Parameter::new("default", Passed::Bool).optional()])
        .gives(Kinds::BOOL)
        .example("root = [this.paid.bool(), this.sent.bool(false)]", r#"{"paid":"T","sent":"maybe"}"#, "[true,false]"),
    Builtin::method("bytes", Kinds::ANY, "methods::coercion::bytes", "Gives what `string` does, as bytes.")
        .gives(Kinds::BYTES)
        .example("root.raw = this.word.bytes()", r#"{"word":"pipe"}"#, r#"{"raw":"cGlwZQ=="}"#),
    Builtin::method("not_empty", Kinds::STRING.or(Kinds::ARRAY).or(Kinds::OBJECT), "methods::coercion::not_empty", "Fails on an empty string, array or object.")
        .returns(Returns::Target)
        .example(r#"root = this.title.not_empty().catch("untitled")"#, r#"{"title":""}"#, "untitled"),
    Builtin::method("not_null", Kinds::ANY, "methods::coercion::not_null", "Fails on null.")
        .returns(Returns::ByRule)
        .example(r#"root = this.owner.not_null().catch("nobody")"#, "{}", "nobody"),
    Builtin::method("number", NUMERIC, "methods::coercion::number", "Reads a float. `default` covers any failure.")
        .takes(&[Parameter::new("default", Passed::Float).optional()])
        .gives(Kinds::FLOAT)
        .example("root = this.price.number() + this.tip.number(0)", r#"{"price":"4.5","tip":"none"}"#, "4.5"),
    Builtin::method("string", Kinds::ANY, "methods::coercion::string", "Gives the value as text; an array or object as JSON.")
        .gives(Kinds::STRING)
        .example(r#"root = "order-" + this.id.string()"#, r#"{"id":17}"#, "order-17"),
    Builtin::method("type", Kinds::ANY, "methods::coercion::type_name", "Names the type: `string`, `bytes`, `number`, `bool`, `timestamp`, `array`, `object` or `null`.")
        .gives(Kinds::STRING)
        .example("root = this.map_each(item -> item.type())", r#"[1.5,"a",null]"#, r#"["number","string","null"]"#),
];
