//! The front end for pipeline files: from YAML to nodes that fit their descriptions.

mod component;
mod overrides;
mod resources;
mod rust;
mod setting;
mod template;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use component::beside;
pub(crate) use resources::SECTIONS as RESOURCE_SECTIONS;
pub(crate) use setting::{all, parse_default};

use crate::Compilation;
use crate::components::{operations, root};
use crate::graph::{Graph, Stream};
use crate::source::Span;
use crate::yaml::Yaml;

/// Top-level keys that are not settings of the stream.
const OTHER_SECTIONS: [&str; 2] = ["types", "tests"];

pub fn read(yaml: &Yaml, cx: &mut Compilation) -> Option<Graph> {
    let errors = cx.error_count();
    let yaml = assembled(yaml, cx);
    yaml.expect_map("a pipeline", cx)?;
    let mut reader = Reader::new(cx);
    reader.declare_resources(&yaml);
    let sections: Vec<&str> =
        resources::SECTIONS.iter().map(|(name, _)| *name).chain(OTHER_SECTIONS).collect();
    let root = reader.object(&yaml, root::FIELDS, &sections, Place::top(yaml.span));
    let mut stream = Stream::new(reader.finish_resources(), root?);
    let types = yaml.get("types").map(|types| crate::types::read(types, cx)).unwrap_or_default();
    operations::check(&stream, cx);
    rust::resolve(&mut stream, &types, cx);
    if cx.error_count() == errors {
        crate::typing::check_stream(&mut stream, &types, cx);
    }
    (cx.error_count() == errors).then(|| Graph { types, stream: Some(stream), dataflow: None })
}

/// A config with its `-s` overrides applied and the resources of its `-r` files added.
pub(crate) fn assembled(config: &Yaml, cx: &mut Compilation) -> Yaml {
    resources::add_files(overrides::apply(config, cx), cx)
}

/// Reads YAML as the descriptions say. Its methods give `None` once they have reported an error.
pub(crate) struct Reader<'a> {
    cx: &'a mut Compilation,
    labels: HashMap<String, Span>,
    nesting: template::Nesting,
    resources: resources::Declared,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(cx: &'a mut Compilation) -> Self {
        Self {
            cx,
            labels: HashMap::new(),
            nesting: template::Nesting::default(),
            resources: resources::Declared::default(),
        }
    }
}

/// Where a setting stands.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    /// What errors call it.
    pub name: &'a str,
    /// Its key, which is blamed for what is missing under it.
    pub span: Span,
    /// As Benthos reports it, such as `pipeline.processors.0.try.1`.
    pub path: &'a str,
    /// False within a default.
    pub written: bool,
}

impl Place<'_> {
    pub(crate) fn top(span: Span) -> Self {
        Place { name: "the pipeline", span, path: "", written: true }
    }

    fn path_to(&self, segment: impl std::fmt::Display) -> String {
        if self.path.is_empty() { segment.to_string() } else { format!("{}.{segment}", self.path) }
    }
}
