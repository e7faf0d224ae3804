//! Inputs that need no network.

use super::codec::{self, CODEC, MAX_BUFFER, SCANNER};
use super::{Component, Field, Kind, Type};

const fn input(name: &'static str, runtime: &'static str, summary: &'static str) -> Component {
    Component::new(Kind::Input, name, runtime, summary)
}

pub const AUTO_REPLAY_NACKS: Field =
    Field::new("auto_replay_nacks", Type::Bool, "Whether a refused message is sent again until it is written.")
        .or("true");

const PATHS: Field = Field::new("paths", Type::List(&Type::String), "The files, in order. Globs may hold `**`.");

const DELETE_ON_FINISH: Field =
    Field::new("delete_on_finish", Type::Bool, "Whether a file is deleted once all of it is written.").or("false");

pub const ALL: &[Component] = &[
    input("file", "io::input::file", "Reads files, and sets `@path`, `@mod_time` and `@mod_time_unix`.")
        .fields(&[PATHS, SCANNER, CODEC, MAX_BUFFER, DELETE_ON_FINISH, AUTO_REPLAY_NACKS])
        .example("paths: [logs/*.log]")
        .finish(codec::lower),
    input("stdin", "io::input::stdin", "Reads standard input.")
        .fields(&[SCANNER, CODEC, MAX_BUFFER, AUTO_REPLAY_NACKS])
        .example("scanner: {lines: {omit_empty: true}}")
        .finish(codec::lower),
];
