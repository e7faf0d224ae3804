//! How a function or method is described. Checks, types, emitted calls, `list`, the reference and
//! the example tests all come from this.
//!
//! The emitted call is `runtime(arena, [&STATE,] [target,] arguments..) -> Result<Value>`.

use super::Kinds;
use crate::bloblang::ast::{Expr, Literal};

#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub summary: &'static str,
    /// What a method may be called on; `None` for a function.
    pub target: Option<Kinds>,
    pub parameters: &'static [Parameter],
    pub returns: Returns,
    /// The path under `pipesmith::`, whose first segment is the feature that links it. Empty for
    /// those that the emitter writes itself.
    pub runtime: &'static str,
    /// A `Default + Sync` type, of which each call site gets its own.
    pub state: Option<&'static str>,
    /// Run at `check` on the arguments together, where none of them needs a message.
    pub check: Option<CheckArguments>,
    pub effect: Effect,
    pub status: Status,
    pub example: Example,
}

/// Is given the arguments as a call holds them.
pub type CheckArguments = fn(&[Option<Expr>]) -> Result<(), Objection>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// Reads a clock, the machine or a source of randomness.
    Varies,
    /// Its result depends on the calls before it, so messages must reach it in order.
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Stable,
    Deprecated,
    Hidden,
}

/// A mapping, the payload that it is given and the bytes that it writes.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub mapping: &'static str,
    pub input: &'static str,
    pub output: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// An argument for `default` also stands in for a target that fails, which the method sees as null.
    pub name: &'static str,
    pub passed: Passed,
    pub presence: Presence,
    /// Whether the argument must be the same for every message.
    pub fixed: bool,
    /// Run on a literal argument at `check`.
    pub check: Option<Check>,
}

pub type Check = fn(&Literal) -> Result<(), Objection>;

/// How an argument reaches the runtime function.
#[derive(Clone, Copy, Debug)]
pub enum Passed {
    /// `Value`
    Any,
    /// `&[u8]`
    String,
    /// `i64`
    Int,
    /// `f64`
    Float,
    /// `bool`
    Bool,
    /// `&[Value]`
    Array,
    /// `&mut dyn FnMut(Value) -> Result<Value>`, which is given its context.
    Query(Given),
    /// `&T` for the type at this path, made from a string by `T::prepare(&[u8]) -> Result<T>`:
    /// once if the argument is constant, else at each call.
    Prepared(&'static str),
}

/// What a query argument is given, for the type checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// An array's element, or an object's `{key, value}`.
    Element,
    Key,
    /// `{tally, value}`
    Tally,
    /// `{left, right}`
    Pair,
    Target,
    ErrorText,
    /// The caller's own context, so the argument is only lazy.
    Unchanged,
}

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    Required,
    /// Passed as an `Option`.
    Optional,
    Default(Preset),
    /// The only parameter, which takes every argument, as `&[Value]`.
    Variadic,
}

#[derive(Clone, Copy, Debug)]
pub enum Preset {
    Bool(bool),
    Int(i64),
    String(&'static str),
}

/// What is wrong with a literal argument.
#[derive(Debug)]
pub enum Objection {
    /// Benthos would not load the mapping: an error.
    Refused(String),
    /// It loads, and then fails on every message: a warning.
    Doomed(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Returns {
    Is(Kinds),
    ArrayOf(Kinds),
    ObjectOf(Kinds),
    /// The target's own type.
    Target,
    /// The type of the target's elements.
    Element,
    /// The type checker has a rule of its own for this name.
    ByRule,
    Unknown,
}

impl Builtin {
    pub const fn function(name: &'static str, runtime: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            target: None,
            parameters: &[],
            returns: Returns::Unknown,
            runtime,
            state: None,
            check: None,
            effect: Effect::Pure,
            status: Status::Stable,
            example: Example { mapping: "", input: "", output: "" },
        }
    }

    pub const fn method(name: &'static str, on: Kinds, runtime: &'static str, summary: &'static str) -> Self {
        Self { target: Some(on), ..Self::function(name, runtime, summary) }
    }

    pub const fn takes(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    pub const fn returns(self, returns: Returns) -> Self {
        Self { returns, ..self }
    }

    pub const fn gives(self, kinds: Kinds) -> Self {
        self.returns(Returns::Is(kinds))
    }

    pub const fn state(self, path: &'static str) -> Self {
        Self { state: Some(path), ..self }
    }

    pub const fn checked(self, check: CheckArguments) -> Self {
        Self { check: Some(check), ..self }
    }

    pub const fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub const fn status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// The same builtin under an older name.
    pub const fn alias(self, name: &'static str, status: Status) -> Self {
        Self { name, status, ..self }
    }

    pub const fn example(self, mapping: &'static str, input: &'static str, output: &'static str) -> Self {
        Self { example: Example { mapping, input, output }, ..self }
    }
}

impl Parameter {
    pub const fn new(name: &'static str, passed: Passed) -> Self {
        Self { name, passed, presence: Presence::Required, fixed: false, check: None }
    }

    pub const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    pub const fn or(self, preset: Preset) -> Self {
        Self { presence: Presence::Default(preset), ..self }
    }

    pub const fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    pub const fn variadic(self) -> Self {
        Self { presence: Presence::Variadic, ..self }
    }

    pub const fn checked(self, check: Check) -> Self {
        Self { check: Some(check), ..self }
    }
}
