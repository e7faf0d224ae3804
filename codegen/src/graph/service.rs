//! A dataflow: services that move typed records between topics.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::chain::Site;
use crate::bloblang::Mapping;
use crate::env::Template;
use crate::source::{Span, Text};
use crate::types::{Declaration, Scope, Type};

#[derive(Clone, Debug)]
pub struct Dataflow {
    /// `namespace/name`.
    pub name: String,
    pub version: Version,
    pub topics: Vec<Arc<Topic>>,
    pub services: Vec<Service>,
    pub packages: Vec<Package>,
    /// The crates that the users' Rust asks for, each with its value in `Cargo.toml`.
    pub dependencies: BTreeMap<String, String>,
    /// Whether any of it asks for `sdf-http`.
    pub uses_http: bool,
}

/// The `apiVersion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Version {
    V4,
    V5,
    V6,
}

#[derive(Debug)]
pub struct Topic {
    /// What the file calls it.
    pub id: String,
    /// What it is stored under.
    pub name: Template,
    pub key: Option<Typed>,
    pub value: Typed,
    pub converter: Converter,
    pub start: Start,
    pub tuning: Tuning,
}

/// The `consumer` and `producer` settings that tune a cluster's clients.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub max_bytes: Option<u64>,
    pub batch_size: Option<u64>,
    pub linger_ms: Option<u64>,
    pub timeout_ms: Option<u64>,
    pub compression: Option<&'static str>,
}

/// A type, and the place that says so.
#[derive(Clone, Debug)]
pub struct Typed {
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Converter {
    Json,
    Raw,
}

/// Where a source with no saved offset starts.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    Beginning(u64),
    End(u64),
    Offset(u64),
}

#[derive(Clone, Debug)]
pub struct Service {
    pub name: Text,
    pub sources: Vec<Source>,
    /// Every step between the sources and the sinks, in the order that they run. A window begins at
    /// `assign-timestamp` and a partition at `assign-key`; a `flush` is last.
    pub steps: Vec<Step>,
    pub window: Option<Window>,
    pub sinks: Vec<Sink>,
    pub states: Vec<State>,
    pub dead_letter: Option<Template>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub id: Text,
    pub origin: Origin,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Topic(Arc<Topic>),
    Schedule { cron: Template },
}

#[derive(Clone, Debug)]
pub struct Sink {
    pub span: Span,
    /// Absent for `no-target`.
    pub topic: Option<Arc<Topic>>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub duration: Duration,
    /// The duration, if it tumbles.
    pub slide: Duration,
    pub offset: Duration,
    pub grace: Duration,
    pub idleness: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub declaration: Arc<Declaration>,
    /// The service that keeps it, if that is another one.
    pub from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Map,
    Filter,
    FilterMap,
    FlatMap,
    AssignKey,
    UpdateState,
    AssignTimestamp,
    Flush,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub operator: Operator,
    /// What errors and logs call it.
    pub name: String,
    pub span: Span,
    pub body: Body,
    pub signature: Signature,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// One Rust function, which has the step's name.
    Inline(Text),
    /// The function of the step's name in the user's own crate.
    Operator,
    /// Indexes into [`Dataflow::packages`], and into that package's [`Crate::functions`].
    Imported {
        package: usize,
        function: usize,
    },
    Mapping(Mapping),
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// The key that it takes, if it takes one.
    pub key: Option<Typed>,
    /// Null for a `flush`.
    pub input: Typed,
    /// The record that it makes, without the `Vec` or `Option` of a `flat-map` or `filter-map`.
    /// For an operator that makes no record, what it returns.
    pub output: Typed,
    /// The key that it returns, if it returns one.
    pub output_key: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub namespace: String,
    pub name: String,
    pub scope: Scope,
    /// Read only if a function is imported.
    pub rust: Option<Crate>,
}

#[derive(Clone, Debug)]
pub struct Crate {
    /// The absolute path of `src`.
    pub folder: PathBuf,
    /// The text of `lib.rs`.
    pub root: Text,
    pub functions: Vec<PackageFunction>,
}

#[derive(Clone, Debug)]
pub struct PackageFunction {
    pub module: String,
    pub name: String,
    pub states: Vec<(Arc<Declaration>, Access)>,
}

/// What a state's accessor gives a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The counter or row of the partition's key.
    Keyed,
    /// Every count, or else a table.
    Whole,
    Table,
}

/// A `mapping:` step, with the types that it stands between.
pub struct TypedMapping<'a> {
    pub mapping: &'a mut Mapping,
    /// Only a `filter-map` may give `deleted()`.
    pub operator: Operator,
    /// The type of `this`.
    pub input: &'a Typed,
    /// The type of `root`. Unknown for `assign-key`, which may give any string, number or bool.
    pub result: Typed,
}

impl Dataflow {
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.services.iter().flat_map(Service::all_steps)
    }

    pub fn mappings_mut(&mut self) -> impl Iterator<Item = TypedMapping<'_>> {
        self.services.iter_mut().flat_map(Service::all_steps_mut).filter_map(|step| {
            let Body::Mapping(mapping) = &mut step.body else { return None };
            let mut result = step.signature.output.clone();
            if step.operator == Operator::FlatMap {
                result.ty = Type::list(result.ty);
            }
            Some(TypedMapping { mapping, operator: step.operator, input: &step.signature.input, result })
        })
    }
}

impl Service {
    /// Its place, as metrics give it.
    pub fn path(&self) -> String {
        format!("services.{}", self.name)
    }

    /// What metrics call one of its steps.
    pub fn site_of(&self, step: &Step) -> Site {
        let index = self.all_steps().take_while(|&other| !std::ptr::eq(other, step)).count();
        Site {
            name: step.operator.name(),
            label: step.name.clone(),
            path: format!("{}.steps.{index}", self.path()),
        }
    }

    /// Those of its sources and sinks too.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        let sources = self.sources.iter().flat_map(|source| &source.steps);
        sources.chain(&self.steps).chain(self.sinks.iter().flat_map(|sink| &sink.steps))
    }

    fn all_steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        let sources = self.sources.iter_mut().flat_map(|source| &mut source.steps);
        sources.chain(&mut self.steps).chain(self.sinks.iter_mut().flat_map(|sink| &mut sink.steps))
    }
}

impl Operator {
    /// Each after its name in YAML, in the order of the variants. The first four are the transforms.
    pub const ALL: [(&str, Self); 8] = [
        ("map", Self::Map),
        ("filter", Self::Filter),
        ("filter-map", Self::FilterMap),
        ("flat-map", Self::FlatMap),
        ("assign-key", Self::AssignKey),
        ("update-state", Self::UpdateState),
        ("assign-timestamp", Self::AssignTimestamp),
        ("flush", Self::Flush),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// Whether later steps get what it returns, rather than what it was given.
    pub fn makes_records(self) -> bool {
        matches!(self, Self::Map | Self::FilterMap | Self::FlatMap | Self::Flush)
    }

    /// What it must return, if that is always the same.
    pub fn fixed_output(self) -> Option<Type> {
        match self {
            Self::Filter => Some(Type::BOOL),
            Self::UpdateState => Some(Type::Null),
            Self::AssignTimestamp => Some(Type::I64),
            _ => None,
        }
    }
}

impl std::fmt::Display for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Typed {
    pub fn unknown(span: Span) -> Self {
        Self { ty: Type::Unknown, span }
    }
}
