//! Components with their settings, checked against their descriptions.

use std::time::Duration;

use proc_macro2::TokenStream;

use super::RustFunction;
use super::chain::Chain;
use crate::bloblang::ast::{Interpolation, Mapping};
use crate::components::Component;
use crate::env::Template;
use crate::source::{Span, Text};
use crate::types::Type;
use crate::yaml::Yaml;

#[derive(Clone, Debug)]
pub struct Node {
    pub component: &'static Component,
    /// The component's name in the file.
    pub span: Span,
    pub label: Option<String>,
    /// As Benthos reports it, such as `pipeline.processors.2`.
    pub path: String,
    pub settings: Setting,
    /// The `processors` beside an input or output.
    pub processors: Vec<Node>,
    /// The declared type that `schema` names, until typing turns it into checks.
    pub schema: Option<Text>,
    /// Features that it needs beyond its own.
    pub features: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Setting {
    /// Where it is written; for a default, its parent's place.
    pub span: Span,
    /// False for a default.
    pub written: bool,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// An optional field that was left out.
    Absent,
    Bool(bool),
    Int(i64),
    Float(f64),
    Duration(Duration),
    /// A string, a choice, a resource's label or JSON.
    Text(Text),
    /// A scalar that holds `${VAR}`, so is known only when the executable starts.
    Variable(Template),
    Interpolation(Interpolation),
    Mapping(Mapping),
    Component(Box<Node>),
    Processors(Vec<Node>),
    List(Vec<Setting>),
    Map(Vec<(Template, Setting)>),
    /// Every described field, in the description's order.
    Object(Vec<(&'static str, Setting)>),
    /// Steps that run as one function.
    Chain(Chain),
    /// YAML that a later stage reads.
    Raw(Yaml),
    /// The settings of a `rust` processor.
    Rust(Box<RustFunction>),
    /// A declared type that messages are checked against.
    Schema(Type),
    /// A Rust expression.
    Code(TokenStream),
}

impl Setting {
    /// Panics if the description has no such field.
    pub fn field(&self, name: &str) -> &Setting {
        let Value::Object(fields) = &self.value else { panic!("`{name}` is read from a non-object") };
        let found = fields.iter().find(|(field, _)| *field == name);
        &found.unwrap_or_else(|| panic!("no field `{name}` is described")).1
    }

    /// Panics if the description has no such field.
    pub fn field_mut(&mut self, name: &str) -> &mut Setting {
        let Value::Object(fields) = &mut self.value else { panic!("`{name}` is read from a non-object") };
        let found = fields.iter_mut().find(|(field, _)| *field == name);
        &mut found.unwrap_or_else(|| panic!("no field `{name}` is described")).1
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.value, Value::Absent)
    }

    /// The text, if it is known at build time.
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text.as_str()) } else { None }
    }

    pub fn int(&self) -> Option<i64> {
        if let Value::Int(int) = self.value { Some(int) } else { None }
    }

    pub fn bool(&self) -> Option<bool> {
        if let Value::Bool(bool) = self.value { Some(bool) } else { None }
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        if let Value::Mapping(mapping) = &self.value { Some(mapping) } else { None }
    }

    pub fn component(&self) -> Option<&Node> {
        if let Value::Component(node) = &self.value { Some(node) } else { None }
    }

    /// The components in this setting, without those inside them.
    fn components(&self) -> Vec<&Node> {
        match &self.value {
            Value::Component(node) => vec![node],
            Value::List(items) => items.iter().flat_map(Self::components).collect(),
            Value::Object(fields) => fields.iter().flat_map(|(_, field)| field.components()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn items(&self) -> &[Setting] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn processors(&self) -> &[Node] {
        if let Value::Processors(nodes) = &self.value { nodes } else { &[] }
    }

    /// Visits this setting and all below it, those of nested components included, parents first.
    pub fn visit<'a>(&'a self, each: &mut dyn FnMut(&'a Setting)) {
        each(self);
        match &self.value {
            Value::Component(node) => node.visit(each),
            Value::Processors(nodes) => nodes.iter().for_each(|node| node.visit(each)),
            Value::List(items) => items.iter().for_each(|item| item.visit(each)),
            Value::Map(entries) => entries.iter().for_each(|(_, item)| item.visit(each)),
            Value::Object(fields) => fields.iter().for_each(|(_, field)| field.visit(each)),
            _ => {}
        }
    }

    /// Visits every list of processors below this setting, outer lists first.
    pub fn visit_processors(&mut self, each: &mut dyn FnMut(&mut Vec<Node>)) {
        match &mut self.value {
            Value::Component(node) => node.visit_processors(each),
            Value::Processors(nodes) => visit_list(nodes, each),
            Value::List(items) => items.iter_mut().for_each(|item| item.visit_processors(each)),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, item)| item.visit_processors(each)),
            Value::Object(fields) => fields.iter_mut().for_each(|(_, field)| field.visit_processors(each)),
            _ => {}
        }
    }
}

impl Node {
    /// The inputs directly inside an input, or the outputs inside an output.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.settings.components().into_iter().filter(|child| child.component.kind == self.component.kind)
    }

    /// Whether an input or output only passes on the messages of others.
    pub fn holds_its_kind(&self) -> bool {
        self.component.name == "resource" || self.children().next().is_some()
    }

    pub fn visit<'a>(&'a self, each: &mut dyn FnMut(&'a Setting)) {
        self.settings.visit(each);
        self.processors.iter().for_each(|node| node.visit(each));
    }

    pub fn visit_processors(&mut self, each: &mut dyn FnMut(&mut Vec<Node>)) {
        self.settings.visit_processors(each);
        if !self.processors.is_empty() {
            visit_list(&mut self.processors, each);
        }
    }
}

pub(super) fn visit_list(nodes: &mut Vec<Node>, each: &mut dyn FnMut(&mut Vec<Node>)) {
    each(nodes);
    nodes.iter_mut().for_each(|node| node.visit_processors(each));
}
