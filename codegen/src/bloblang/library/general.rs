//! Functions that count, and that make values from nothing.

use super::checks::{int_or, refuse_if};
use super::{Builtin, Effect, Given, Kinds, Objection, Parameter, Passed, Preset, Returns, Status};
use crate::bloblang::ast::Expr;

const fn lazy(name: &'static str) -> Parameter {
    Parameter::new(name, Passed::Query(Given::Unchanged)).optional()
}

const LARGEST_RANDOM: i64 = i64::MAX - 1;

pub const ALL: &[Builtin] = &[
    Builtin::function("bytes", "methods::general::bytes", "Makes that many zero bytes.")
        .takes(&[Parameter::new("length", Passed::Int)])
        .gives(Kinds::BYTES)
        .example("root.padding = bytes(3)", "{}", r#"{"padding":"AAAA"}"#),
    Builtin::function("count", "methods::counters::count", "Counts from 1, sharing the count with every call that uses this name.")
        .takes(&[Parameter::new("name", Passed::String)])
        .gives(Kinds::INT)
        .effect(Effect::Ordered)
        .status(Status::Deprecated)
        .example(r#"root = [count("rows"), count("rows")]"#, "{}", "[1,2]"),
    Builtin::function("counter", "methods::counters::counter", "Counts from `min` (1) to `max`, then starts again. `set` may give a new count, null to read it, or `deleted()` to restart.")
        .takes(&[lazy("min"), lazy("max"), lazy("set")])
        .gives(Kinds::INT)
        .state("methods::counters::Counter")
        .effect(Effect::Ordered)
        .example("root = this.map_each(_ -> counter(min: 7, max: 8))", "[0,0,0]", "[7,8,7]"),
    Builtin::function("pi", "methods::general::pi", "Gives π.")
        .gives(Kinds::FLOAT)
        .example("root = (pi() * this.diameter).round()", r#"{"diameter":100}"#, "314"),
    Builtin::function("random_int", "methods::random::random_int", "Gives the next integer, from `min` to `max`, of a sequence that `seed` (0) decides. Not for secrets.")
        .takes(&[
            lazy("seed"),
            Parameter::new("min", Passed::Int).or(Preset::Int(0)).fixed(),
            Parameter::new("max", Passed::Int).or(Preset::Int(LARGEST_RANDOM)).fixed(),
        ])
        .checked(random_bounds)
        .gives(Kinds::INT)
        .state("methods::random::Random")
        .effect(Effect::Ordered)
        .example("root = range(1, 7).contains(random_int(seed: this.id, min: 1, max: 6))", r#"{"id":42}"#, "true"),
    Builtin::function("range", "methods::general::range", "Gives the integers from `start` up to `stop`, one for each whole `step` between them.")
        .takes(&[
            Parameter::new("start", Passed::Int),
            Parameter::new("stop", Passed::Int),
            Parameter::new("step", Passed::Int).or(Preset::Int(1)),
        ])
        .checked(range_bounds)
        .returns(Returns::ArrayOf(Kinds::INT))
        .example("root = range(0, this.total, 25)", r#"{"total":100}"#, "[0,25,50,75]"),
];

fn random_bounds(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let bounds = int_or(&arguments[1], Some(0)).zip(int_or(&arguments[2], Some(LARGEST_RANDOM)));
    let wrong = bounds.is_some_and(|(min, max)| min < 0 || max < min || max > LARGEST_RANDOM);
    refuse_if(wrong, &format!("`min` and `max` must be in order, from 0 to {LARGEST_RANDOM}"))
}

fn range_bounds(arguments: &[Option<Expr>]) -> Result<(), Objection> {
    let ends = int_or(&arguments[0], None).zip(int_or(&arguments[1], None));
    let Some(((start, stop), step)) = ends.zip(int_or(&arguments[2], Some(1))) else { return Ok(()) };
    refuse_if(step == 0, "`step` can't be 0")?;
    refuse_if(step > 0 && start >= stop, "with a positive `step`, `start` must be less than `stop`")?;
    refuse_if(step < 0 && start < stop, "with a negative `step`, `start` can't be less than `stop`")
}
