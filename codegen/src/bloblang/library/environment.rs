//! Functions that read the machine that the executable runs on.

use super::{Builtin, Effect, Kinds, Parameter, Passed, Preset};

const NO_CACHE: Parameter = Parameter::new("no_cache", Passed::Bool).or(Preset::Bool(false));

const fn file(name: &'static str, summary: &'static str) -> Builtin {
    const PARAMETERS: &[Parameter] = &[Parameter::new("path", Passed::String), NO_CACHE];
    Builtin::function(name, "methods::environment::file", summary)
        .takes(PARAMETERS)
        .gives(Kinds::BYTES)
        .state("methods::environment::Remembered")
        .effect(Effect::Varies)
}

pub const ALL: &[Builtin] = &[
    Builtin::function(
        "env",
        "methods::environment::env",
        "Reads an environment variable; null if it is unset.",
    )
    .takes(&[Parameter::new("name", Passed::String), NO_CACHE])
    .gives(Kinds::STRING.or(Kinds::NULL))
    .state("methods::environment::Remembered")
    .effect(Effect::Varies)
    .example(r#"root.region = env("SHOP_REGION") | "local""#, "{}", r#"{"region":"local"}"#),
    file(
        "file",
        "Reads a file, relative to the working directory. A constant path is read once, unless `no_cache`.",
    )
    .example(r#"root = file("banner.txt").catch("no banner")"#, "{}", "no banner"),
    file(
        "file_rel",
        "As `file`, but in an imported mapping a constant path is relative to that mapping's file.",
    )
    .example(r#"root = file_rel("rates.json").catch("no rates")"#, "{}", "no rates"),
    Builtin::function("hostname", "methods::environment::hostname", "Gives the machine's name.")
        .gives(Kinds::STRING)
        .effect(Effect::Varies)
        .example("root = hostname().type()", "{}", "string"),
];
