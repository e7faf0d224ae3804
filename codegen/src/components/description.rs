//! How a component is described. Validation, emitted settings, `list`, `schema` and the reference
//! all come from this.
//!
//! A component is built by `pipesmith::<runtime>::build(settings, site) -> Result<Box<dyn Kind>>`,
//! where `settings` has the Rust type that [`Type`] states.

use crate::Compilation;
use crate::graph::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Input,
    Buffer,
    Processor,
    Output,
    Cache,
    RateLimit,
    Scanner,
}

#[derive(Clone, Copy, Debug)]
pub struct Component {
    pub kind: Kind,
    pub name: &'static str,
    pub summary: &'static str,
    /// The module under `pipesmith::`, whose first segment is the feature that links it.
    pub runtime: &'static str,
    pub settings: Type,
    /// The YAML under the component's name. A test checks it.
    pub example: &'static str,
    /// Checks that span fields. It also fills [`Type::Derived`] fields and may ask for more
    /// features. It runs once the node's children are read, and only if they had no error.
    pub finish: Option<fn(&mut Node, &mut Compilation)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub summary: &'static str,
    pub ty: Type,
    pub presence: Presence,
    /// Checked, and seen by `finish`, but left out of the runtime's settings.
    pub compile_time: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    Required,
    /// An `Option`. Null is `None` too, and so is `""` for every type but `String` and `Interpolated`.
    Optional,
    /// The default, as YAML.
    Default(&'static str),
}

/// A setting's type in YAML. Each variant's comment gives its type in Rust.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// `bool`
    Bool,
    /// `i64`
    Int,
    /// `usize`
    Count,
    /// `f64`
    Float,
    /// `String`
    String,
    /// `Duration`, from Go's syntax.
    Duration,
    /// Any `FromStr` type, parsed from one of these names when the executable starts.
    Choice(&'static [&'static str]),
    /// `bloblang::Interpolation`
    Interpolated,
    /// `bloblang::Mapping`
    Mapping,
    /// `String`: any YAML, as JSON.
    Json,
    /// Never emitted: the YAML as it is written, in which `${..}` is no variable.
    Raw,
    /// `Box<dyn Input>` and so on, by kind.
    Component(Kind),
    /// `pipeline::Processors`
    Processors,
    /// What `pipeline::Resources` holds under a label, such as `Arc<dyn Cache>`.
    Resource(Kind),
    /// `Vec<T>`
    List(&'static Type),
    /// `Vec<(String, T)>`, in the file's order.
    Map(&'static Type),
    /// The struct of this name in the component's module, or at this path under `pipesmith::` if
    /// it holds `::`. Its fields have these names, keywords as raw identifiers. Left out in YAML,
    /// it takes its fields' defaults. An empty name gives `()`.
    Object(&'static str, &'static [Field]),
    /// Not in the YAML: an expression that `finish` gives as [`crate::graph::Value::Code`].
    Derived,
    /// A field that Benthos has and we lack, refused with this reason unless it is left at its
    /// default. Never emitted.
    Refused(&'static str),
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Input,
        Self::Buffer,
        Self::Processor,
        Self::Output,
        Self::Cache,
        Self::RateLimit,
        Self::Scanner,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Buffer => "buffer",
            Self::Processor => "processor",
            Self::Output => "output",
            Self::Cache => "cache",
            Self::RateLimit => "rate_limit",
            Self::Scanner => "scanner",
        }
    }

    pub fn with_article(self) -> String {
        let article = if matches!(self, Self::Input | Self::Output) { "an" } else { "a" };
        format!("{article} {}", self.name().replace('_', " "))
    }

    /// What a component of this kind is when it doesn't say.
    pub const fn default_name(self) -> Option<&'static str> {
        match self {
            Self::Input => Some("stdin"),
            Self::Buffer => Some("none"),
            Self::Output => Some("stdout"),
            _ => None,
        }
    }
}

impl Component {
    pub const fn new(kind: Kind, name: &'static str, runtime: &'static str, summary: &'static str) -> Self {
        Self { kind, name, summary, runtime, settings: Type::Object("", &[]), example: "{}", finish: None }
    }

    /// The usual settings: a struct called `Settings`.
    pub const fn fields(self, fields: &'static [Field]) -> Self {
        self.settings(Type::Object("Settings", fields))
    }

    /// Empty where its settings are not an object.
    pub const fn own_fields(&self) -> &'static [Field] {
        if let Type::Object(_, fields) = self.settings { fields } else { &[] }
    }

    pub const fn settings(self, settings: Type) -> Self {
        Self { settings, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub const fn finish(self, finish: fn(&mut Node, &mut Compilation)) -> Self {
        Self { finish: Some(finish), ..self }
    }
}

impl Field {
    pub const fn new(name: &'static str, ty: Type, summary: &'static str) -> Self {
        Self { name, summary, ty, presence: Presence::Required, compile_time: false }
    }

    pub const fn optional(self) -> Self {
        Self { presence: Presence::Optional, ..self }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self { presence: Presence::Default(default), ..self }
    }

    pub const fn compile_time(self) -> Self {
        Self { compile_time: true, ..self }
    }
}
