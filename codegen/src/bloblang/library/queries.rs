//! Methods that run a query on each item of an array or entry of an object.

use super::{Builtin, Given, Kinds, Parameter, Passed, Returns};

const fn array(name: &'static str, runtime: &'static str, summary: &'static str) -> Builtin {
    Builtin::method(name, Kinds::ARRAY, runtime, summary).returns(Returns::Target)
}

const QUERY: &[Parameter] = &[Parameter::new("query", Passed::Query(Given::Element))];
const TEST: &[Parameter] = &[Parameter::new("test", Passed::Query(Given::Element))];

pub const ALL: &[Builtin] = &[
    array("all", "methods::queries::all", "Tells whether every item passes the test. False for an empty array.")
        .takes(TEST)
        .gives(Kinds::BOOL)
        .example("root = this.all(mark -> mark >= 50)", "[72,48]", "false"),
    array("any", "methods::queries::any", "Tells whether some item passes the test.")
        .takes(TEST)
        .gives(Kinds::BOOL)
        .example("root = this.any(mark -> mark >= 50)", "[72,48]", "true"),
    Builtin::method("filter", Kinds::CONTAINER, "methods::queries::filter", "Keeps the items, or the entries as `{key, value}`, for which the test is true.")
        .takes(TEST)
        .returns(Returns::Target)
        .example("root = this.filter(entry -> entry.value != null)", r#"{"id":1,"note":null}"#, r#"{"id":1}"#),
    array("find_all_by", "methods::queries::find_all_by", "Gives the index of every item for which the query is true.")
        .takes(QUERY)
        .returns(Returns::ArrayOf(Kinds::INT))
        .example("root = this.find_all_by(degrees -> degrees < 0)", "[-2,5,-1]", "[0,2]"),
    array("find_by", "methods::queries::find_by", "Gives the index of the first item for which the query is true, or -1.")
        .takes(QUERY)
        .gives(Kinds::INT)
        .example("root = this.find_by(degrees -> degrees > 0)", "[-2,5,-1]", "1"),
    array("fold", "methods::queries::fold", "Starting from `initial`, runs the query on `{tally, value}` for each item, to give the next tally.")
        .takes(&[Parameter::new("initial", Passed::Any), Parameter::new("query", Passed::Query(Given::Tally))])
        .returns(Returns::ByRule)
        .example("root = this.fold(1, step -> step.tally * step.value)", "[2,3,7]", "42"),
    Builtin::method("map_each", Kinds::CONTAINER, "methods::queries::map_each", "Replaces each item, or the value of each `{key, value}`. `deleted()` removes it.")
        .takes(QUERY)
        .returns(Returns::ByRule)
        .example("root = this.map_each(cents -> if cents > 0 { cents / 100 } else { deleted() })", "[250,0,99]", "[2.5,0.99]"),
    Builtin::method("map_each_key", Kinds::OBJECT, "methods::queries::map_each_key", "Replaces each key.")
        .takes(&[Parameter::new("query", Passed::Query(Given::Key))])
        .gives(Kinds::OBJECT)
        .example(r#"root = this.map_each_key(key -> key.trim_prefix("x-"))"#, r#"{"x-trace":7}"#, r#"{"trace":7}"#),
    array("sort", "methods::ordering::sort", "Sorts numbers or strings; or anything, given whether `left` goes before `right`. Ties keep their order.")
        .takes(&[Parameter::new("compare", Passed::Query(Given::Pair)).optional()])
        .example("root = [this.sort(), this.sort(pair -> pair.left > pair.right)]", "[9,10,2]", "[[2,9,10],[10,9,2]]"),
    array("sort_by", "methods::ordering::sort_by", "Sorts by the number or string that the query gives. Ties keep their order.")
        .takes(QUERY)
        .example("root = this.sort_by(word -> word.length())", r#"["pear","fig","plum"]"#, r#"["fig","pear","plum"]"#),
    array("unique", "methods::ordering::unique", "Keeps the first of each number or string; or of the items for which `emit` gives the same.")
        .takes(&[Parameter::new("emit", Passed::Query(Given::Element)).optional()])
        .example("root = this.unique(tag -> tag.lowercase())", r#"["Tea","cake","TEA"]"#, r#"["Tea","cake"]"#),
];
