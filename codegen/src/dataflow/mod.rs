//! The front end for SDF dataflows: reads a file, and checks that its types agree.

mod agreement;
mod header;
mod packages;
mod schedules;
mod service;
mod states;
mod step;
#[cfg(test)]
mod tests;
mod topics;
mod window;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use header::Header;

use crate::Compilation;
use crate::diagnostic::Diagnostic;
use crate::env::Template;
use crate::graph::Graph;
use crate::graph::service::{Dataflow, Package, Topic, Version};
use crate::rust::dependencies::Dependencies;
use crate::source::Span;
use crate::types::{Naming, Reader, Types};
use crate::yaml::{Section, Yaml};

const KEYS: &[&str] = &[
    "apiVersion",
    "meta",
    "services",
    "topics",
    "types",
    "schedule",
    "config",
    "imports",
    "dev",
    "packages",
];

/// What a service can refer to, and what the services' steps add up to.
struct File {
    version: Version,
    types: Types,
    topics: BTreeMap<String, Arc<Topic>>,
    schedules: BTreeMap<String, Template>,
    /// By the name that `uses` takes.
    imported: BTreeMap<String, packages::Imported>,
    dependencies: Dependencies,
    /// The name of each inline function so far, and its place.
    functions: HashMap<String, Span>,
}

/// Whether a config is a dataflow, if perhaps one that lacks its `apiVersion`.
pub fn is_dataflow(yaml: &Yaml) -> bool {
    yaml.get("apiVersion").is_some() || yaml.get("services").is_some()
}

pub fn read(yaml: &Yaml, cx: &mut Compilation) -> Option<Graph> {
    let errors = cx.error_count();
    let root = Section::open(yaml, yaml.span, "a dataflow", KEYS, cx)?;
    if !cx.options.resources.is_empty() || !cx.options.overrides.is_empty() {
        let error =
            Diagnostic::unplaced("`--resources` and `--set` apply to pipelines, and this is a dataflow");
        cx.report(error.help("write the setting in the file, or pass it to the steps with `-e NAME=VALUE`"));
    }
    let (header, packages, mut file) = declarations(&root, cx)?;
    let services = service::read_all(&root, &mut file, cx);
    let mut dataflow = Dataflow {
        name: header.full_name(),
        version: file.version,
        topics: file.topics.into_values().collect(),
        services,
        packages,
        uses_http: file.dependencies.uses_http,
        dependencies: file.dependencies.into_toml(),
    };
    crate::typing::check_dataflow(&mut dataflow, cx);
    (cx.error_count() == errors).then_some(Graph {
        types: file.types,
        stream: None,
        dataflow: Some(dataflow),
    })
}

pub fn declared_types(yaml: &Yaml, cx: &mut Compilation) -> Option<Types> {
    let root = Section::open(yaml, yaml.span, "a dataflow", KEYS, cx)?;
    declarations(&root, cx).map(|(.., file)| file.types)
}

/// Everything but the services.
fn declarations(root: &Section, cx: &mut Compilation) -> Option<(Header, Vec<Package>, File)> {
    let header = Header::read(root, cx);
    let mut types = Types::new(if header.version < Version::V6 { Naming::Rust } else { Naming::Yaml });
    let mut dependencies = Dependencies::default();
    let (packages, imported) = packages::import(root, &header, &mut types, &mut dependencies, cx)?;
    let declared = root.map("types", cx);
    Reader::new(&mut types, cx).declare_all(declared);
    let file = File {
        version: header.version,
        topics: topics::read(root, &mut types, cx),
        schedules: schedules::read(root, header.version, cx),
        types,
        imported,
        dependencies,
        functions: HashMap::new(),
    };
    Some((header, packages, file))
}
