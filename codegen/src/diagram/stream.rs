//! Draws a pipeline: its inputs and outputs, and a group for each list of processors beside them.

use std::collections::HashMap;

use super::{Carries, Diagram, Edge, Kind, Node, code, meter, place};
use crate::Compilation;
use crate::components::{self, Type};
use crate::graph::{self, Setting, Stream, Value};

/// Processors whose results have the type of what they are given.
const KEEP_TYPE: &[&str] = &[
    "catch",
    "dedupe",
    "for_each",
    "log",
    "metric",
    "noop",
    "rate_limit",
    "sleep",
    "split",
    "switch",
    "try",
];
/// Processors whose children a message may skip, whatever their checks say.
const SKIPPABLE: &[&str] = &["cached", "catch"];

pub(super) fn draw(stream: &Stream, cx: &Compilation) -> Diagram {
    let root = &stream.root;
    let name = cx.sources.file(root.span.file).path.file_stem().unwrap_or_default().to_string_lossy();
    let diagram = Diagram { name: name.into_owned(), ..Diagram::default() };
    let mut drawing = Drawing { diagram, stream, cx, resources: HashMap::new() };
    let mut edges = Vec::new();
    for node in ["input", "buffer"].into_iter().filter_map(|name| root.field(name).component()) {
        edges = if node.component.name == "none" { edges } else { drawing.input(node, edges) };
    }
    let edges =
        drawing.group("pipeline".to_owned(), root.field("pipeline").field("processors").processors(), edges);
    root.field("output").component().inspect(|output| drawing.output(output, edges));
    drawing.diagram
}

struct Drawing<'a> {
    diagram: Diagram,
    stream: &'a Stream,
    cx: &'a Compilation,
    /// Each is drawn once, however many use it: by kind and label.
    resources: HashMap<(components::Kind, &'a str), DrawnResource>,
}

#[derive(Clone)]
struct DrawnResource {
    first_node: usize,
    leaving: Vec<Edge>,
}

/// Where a processor stands.
#[derive(Clone, Copy)]
struct Slot {
    group: usize,
    depth: usize,
}

/// A list of processors inside a component's settings.
struct Branch<'a> {
    name: Option<String>,
    check: Option<String>,
    processors: &'a [graph::Node],
}

impl<'a> Drawing<'a> {
    /// Draws an input or a buffer, and gives the edges that leave it. Only a buffer has any `arriving`.
    fn input(&mut self, node: &'a graph::Node, mut arriving: Vec<Edge>) -> Vec<Edge> {
        let mut edges = match self.target(node) {
            Some(resource) => self.once(resource, |drawing| drawing.input(resource, Vec::new())).leaving,
            None => {
                node.children().for_each(|child| arriving.extend(self.input(child, Vec::new())));
                let is_leaf = node.component.kind == components::Kind::Input && !node.holds_its_kind();
                let drawn = self.add(node, if is_leaf { Kind::Input } else { Kind::Junction }, None);
                self.diagram.join(&arriving, drawn);
                vec![Edge::leaving(drawn, common_type(&arriving))]
            }
        };
        for branch in self.branches(&node.settings, None) {
            edges = self.group(format!("batches of {}", title(node)), branch.processors, edges);
        }
        let edges = self.group(format!("after {}", title(node)), &node.processors, edges);
        self.typed(node, edges)
    }

    fn output(&mut self, node: &'a graph::Node, edges: Vec<Edge>) {
        let mut edges = self.typed(node, edges);
        edges = self.group(format!("before {}", title(node)), &node.processors, edges);
        if let Some(resource) = self.target(node) {
            let draw = |drawing: &mut Self| {
                drawing.output(resource, Vec::new());
                Vec::new()
            };
            let first = self.once(resource, draw).first_node;
            return self.diagram.join(&edges, first);
        }
        if !node.settings.written && node.holds_its_kind() {
            // The guard that typing put before an output with a `schema`.
            return node.children().for_each(|child| self.output(child, edges.clone()));
        }
        for branch in self.branches(&node.settings, None) {
            edges = self.group(format!("batches for {}", title(node)), branch.processors, edges);
        }
        let drawn = self.add(node, if node.holds_its_kind() { Kind::Junction } else { Kind::Output }, None);
        self.diagram.join(&edges, drawn);
        for (index, child) in node.children().enumerate() {
            let condition = match node.component.name {
                "switch" => self.check(&node.settings.field("cases").items()[index]),
                "fallback" if index > 0 => Some("if refused".to_owned()),
                _ => None,
            };
            self.output(child, vec![Edge { condition, ..Edge::leaving(drawn, common_type(&edges)) }]);
        }
    }

    fn group(&mut self, title: String, nodes: &'a [graph::Node], edges: Vec<Edge>) -> Vec<Edge> {
        if nodes.iter().all(|node| !node.settings.written) {
            return edges;
        }
        let slot = Slot { group: self.diagram.add_group(title, None), depth: 0 };
        self.processors(nodes, slot, edges)
    }

    /// Leaves out the checks that typing has added.
    fn processors(&mut self, nodes: &'a [graph::Node], slot: Slot, edges: Vec<Edge>) -> Vec<Edge> {
        nodes
            .iter()
            .filter(|node| node.settings.written)
            .fold(edges, |edges, node| self.processor(node, slot, &edges))
    }

    fn processor(&mut self, node: &'a graph::Node, slot: Slot, arriving: &[Edge]) -> Vec<Edge> {
        let drawn = self.add(self.target(node).unwrap_or(node), Kind::Step, Some(slot));
        self.diagram.join(arriving, drawn);
        let name = node.component.name;
        let past = Edge::leaving(drawn, common_type(arriving).filter(|_| KEEP_TYPE.contains(&name)));
        let branches = self.branches(&node.settings, None);
        let may_skip = SKIPPABLE.contains(&name) || branches.iter().all(|branch| branch.check.is_some());
        let mut edges = Vec::from_iter(may_skip.then(|| past.clone()));
        let is_choice = branches.len() > 1;
        for Branch { name, check, processors } in branches {
            let condition = check.or(name).or(is_choice.then(|| "otherwise".to_owned()));
            let (first, into) =
                (self.diagram.nodes.len(), Edge { condition: condition.clone(), ..past.clone() });
            edges.extend(self.processors(processors, Slot { depth: slot.depth + 1, ..slot }, vec![into]));
            if let Some(first) = self.diagram.nodes[first..].iter_mut().find(|node| node.group.is_some()) {
                first.caption = condition;
            }
        }
        self.typed(node, edges)
    }

    fn add(&mut self, node: &'a graph::Node, kind: Kind, slot: Option<Slot>) -> usize {
        let drawn = self.diagram.add(Node {
            kind,
            title: title(node).to_owned(),
            detail: detail(node).to_owned(),
            group: slot.map(|slot| slot.group),
            depth: slot.map_or(0, |slot| slot.depth),
            meter: meter(&node.path, node.label.as_deref().unwrap_or_default()),
            code: code::of_component(node, self.cx),
            place: place(node.span, self.cx),
            ..Node::default()
        });
        for field in node.component.own_fields() {
            if let (Type::Resource(kind), Value::Object(_)) = (field.ty, &node.settings.value)
                && let Some(resource) = self.resource(kind, node.settings.field(field.name))
            {
                let draw = |drawing: &mut Self| {
                    vec![Edge::leaving(drawing.add(resource, Kind::Resource, None), None)]
                };
                let to = self.once(resource, draw).first_node;
                self.diagram.edges.push(Edge {
                    from: drawn,
                    to,
                    carries: Carries::Access,
                    ..Edge::default()
                });
            }
        }
        drawn
    }

    fn once(
        &mut self,
        resource: &'a graph::Node,
        draw: impl FnOnce(&mut Self) -> Vec<Edge>,
    ) -> DrawnResource {
        let key = (resource.component.kind, title(resource));
        if !self.resources.contains_key(&key) {
            let drawn = DrawnResource { first_node: self.diagram.nodes.len(), leaving: draw(self) };
            self.resources.insert(key, drawn);
        }
        self.resources[&key].clone()
    }

    /// What a `resource` component stands for.
    fn target(&self, node: &graph::Node) -> Option<&'a graph::Node> {
        let named = self
            .resource(node.component.kind, &node.settings)
            .filter(|_| node.component.name == "resource")?;
        Some(self.target(named).filter(|_| named.processors.is_empty()).unwrap_or(named))
    }

    fn resource(&self, kind: components::Kind, label: &Setting) -> Option<&'a graph::Node> {
        let label = label.text()?;
        self.stream.resources.iter().find(|node| node.component.kind == kind && title(node) == label)
    }

    fn branches(&self, setting: &'a Setting, name: Option<&str>) -> Vec<Branch<'a>> {
        match &setting.value {
            Value::Processors(processors) if !processors.is_empty() => {
                vec![Branch { name: name.map(str::to_owned), check: None, processors }]
            }
            Value::List(items) => items.iter().flat_map(|item| self.branches(item, name)).collect(),
            Value::Map(entries) => {
                entries.iter().flat_map(|(key, item)| self.branches(item, key.as_constant())).collect()
            }
            Value::Object(fields) => (fields.iter().flat_map(|(_, field)| self.branches(field, name)))
                .map(|branch| Branch { check: branch.check.or_else(|| self.check(setting)), ..branch })
                .collect(),
            _ => Vec::new(),
        }
    }

    fn check(&self, object: &Setting) -> Option<String> {
        let Value::Object(fields) = &object.value else { return None };
        let check = fields.iter().find(|(name, _)| *name == "check")?.1.mapping()?;
        Some(code::written(check.span, self.cx).split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Gives edges the type that a component's `schema` names, if it has one.
    fn typed(&self, node: &graph::Node, edges: Vec<Edge>) -> Vec<Edge> {
        let Some(ty) = self.stream.schemas.get(&node.span) else { return edges };
        edges.into_iter().map(|edge| Edge { ty: Some(ty.clone()), ..edge }).collect()
    }
}

fn title(node: &graph::Node) -> &str {
    node.label.as_deref().unwrap_or(node.component.name)
}

fn detail(node: &graph::Node) -> &str {
    match (&node.label, node.component.kind) {
        (Some(_), _) => node.component.name,
        (None, components::Kind::Buffer) => "buffer",
        (None, _) => "",
    }
}

fn common_type(edges: &[Edge]) -> Option<String> {
    edges.first()?.ty.clone().filter(|first| edges.iter().all(|edge| edge.ty.as_ref() == Some(first)))
}
