//! Draws a dataflow: its topics, and a group of steps and states for each service.

use std::collections::HashMap;

use super::{Carries, Diagram, Edge, Kind, Node, code, meter, place};
use crate::Compilation;
use crate::env::{Part, Template};
use crate::graph::service::{Body, Dataflow, Operator, Origin, Service, Step, Topic};

pub(super) fn draw(dataflow: &Dataflow, cx: &Compilation) -> Diagram {
    let diagram = Diagram { name: dataflow.name.clone(), ..Diagram::default() };
    let mut drawing = Drawing { diagram, cx, topics: HashMap::new(), states: HashMap::new() };
    dataflow.topics.iter().for_each(|topic| _ = drawing.topic(topic));
    let trunks: Vec<_> = dataflow.services.iter().map(|service| drawing.service(service)).collect();
    for (service, to) in dataflow.services.iter().zip(trunks) {
        for state in &service.states {
            let key = state.from.clone().map(|owner| (owner, state.declaration.name.clone()));
            if let Some(&from) = key.and_then(|key| drawing.states.get(&key)) {
                drawing.diagram.edges.push(Edge { from, to, carries: Carries::Access, ..Edge::default() });
            }
        }
    }
    drawing.diagram
}

struct Drawing<'a> {
    diagram: Diagram,
    cx: &'a Compilation,
    /// By the name that it is stored under.
    topics: HashMap<String, DrawnTopic>,
    /// By service and name.
    states: HashMap<(String, String), usize>,
}

#[derive(Clone, Copy)]
struct DrawnTopic {
    node: usize,
    /// In [`Diagram::topics`], which is how the meters of sources and sinks name it.
    index: usize,
}

impl Drawing<'_> {
    fn topic(&mut self, topic: &Topic) -> DrawnTopic {
        self.topic_named(&topic.name, topic.value.ty.to_string())
    }

    fn topic_named(&mut self, name: &Template, detail: String) -> DrawnTopic {
        let diagram = &mut self.diagram;
        *self.topics.entry(as_written(name)).or_insert_with_key(|title| {
            let index = diagram.topics.len();
            diagram.topics.push(name.clone());
            let (title, topic) = (title.clone(), Some(index));
            let node = diagram.add(Node { kind: Kind::Topic, title, detail, topic, ..Node::default() });
            DrawnTopic { node, index }
        })
    }

    /// Gives the first node that all of its records pass.
    fn service(&mut self, service: &Service) -> usize {
        let (name, path) = (service.name.as_str(), service.path());
        let group = self.diagram.add_group(name.to_owned(), meter(&path, name));
        let mut merging = Vec::new();
        for source in &service.sources {
            let edge = match &source.origin {
                Origin::Topic(topic) => {
                    let DrawnTopic { node, index } = self.topic(topic);
                    let edge = Edge::leaving(node, Some(topic.value.ty.to_string()));
                    Edge { meter: meter(&format!("{path}.sources"), index), ..edge }
                }
                Origin::Schedule { cron } => {
                    let (title, detail) = (source.id.to_string(), as_written(cron));
                    let node = Node { kind: Kind::Schedule, title, detail, ..Node::default() };
                    Edge::leaving(self.diagram.add(node), Some("i64".to_owned()))
                }
            };
            let caption = Some(format!("from {}", source.id));
            merging.extend(self.steps(service, group, &source.steps, caption, vec![edge]));
        }
        let first = self.diagram.nodes.len();
        let leaving = match service.steps.is_empty() {
            true => self.junction(service, group, &merging),
            false => self.steps(service, group, &service.steps, None, merging),
        };
        let last = self.diagram.nodes.len() - 1;
        self.sinks(service, group, &leaving);
        if let Some(topic) = &service.dead_letter {
            let DrawnTopic { node: to, index } = self.topic_named(topic, "dead letters".to_owned());
            let meter = meter(&format!("{path}.sinks"), index);
            let edge = Edge { from: last, to, carries: Carries::DeadLetters, meter, ..Edge::default() };
            self.diagram.edges.push(edge);
        }
        let writer = service.steps.iter().position(|step| step.operator == Operator::UpdateState);
        self.states(service, group, writer.map_or(last, |index| first + index));
        first
    }

    /// Stands for a service that has no steps between its sources and its sinks.
    fn junction(&mut self, service: &Service, group: usize, arriving: &[Edge]) -> Vec<Edge> {
        let title = match (service.sources.len(), service.sinks.len()) {
            (2.., _) => "merge",
            (_, 2..) => "split",
            _ => "forward",
        };
        let node = self.diagram.add(Node {
            kind: Kind::Junction,
            title: title.to_owned(),
            group: Some(group),
            meter: self.diagram.groups[group].meter.clone(),
            place: place(service.name.span(), self.cx),
            ..Node::default()
        });
        self.diagram.join(arriving, node);
        vec![Edge::leaving(node, arriving.first().and_then(|edge| edge.ty.clone()))]
    }

    fn sinks(&mut self, service: &Service, group: usize, arriving: &[Edge]) {
        for sink in &service.sinks {
            let caption =
                sink.topic.as_ref().map_or("to nowhere".to_owned(), |topic| format!("to {}", topic.id));
            let mut edges = self.steps(service, group, &sink.steps, Some(caption), arriving.to_vec());
            if let Some(DrawnTopic { node, index }) = sink.topic.as_ref().map(|topic| self.topic(topic)) {
                edges
                    .iter_mut()
                    .for_each(|edge| edge.meter = meter(&format!("{}.sinks", service.path()), index));
                self.diagram.join(&edges, node);
            }
        }
    }

    fn states(&mut self, service: &Service, group: usize, writer: usize) {
        for declaration in
            service.states.iter().filter(|state| state.from.is_none()).map(|state| &state.declaration)
        {
            let name = &declaration.name;
            let to = self.diagram.add(Node {
                kind: Kind::State,
                title: name.clone(),
                detail: if declaration.row().is_some() { "rows" } else { "counts" }.to_owned(),
                group: Some(group),
                meter: meter(&format!("{}.states.{name}", service.path()), name),
                place: place(declaration.span, self.cx),
                ..Node::default()
            });
            self.states.insert((service.name.to_string(), name.clone()), to);
            self.diagram.edges.push(Edge { from: writer, to, carries: Carries::Access, ..Edge::default() });
        }
    }

    /// The steps of a source or a sink have a `caption`.
    fn steps(
        &mut self,
        service: &Service,
        group: usize,
        steps: &[Step],
        mut caption: Option<String>,
        mut edges: Vec<Edge>,
    ) -> Vec<Edge> {
        let depth = usize::from(caption.is_some());
        for step in steps {
            let window = service.window.filter(|_| step.operator == Operator::AssignTimestamp);
            let window =
                window.map(|window| format!("in windows of {}", humantime::format_duration(window.duration)));
            let site = service.site_of(step);
            let node = self.diagram.add(Node {
                title: step.name.clone(),
                detail: step.operator.to_string(),
                group: Some(group),
                depth,
                caption: caption.take().or(window),
                meter: meter(&site.path, &site.label),
                code: self.code(step),
                place: place(step.span, self.cx),
                ..Node::default()
            });
            self.diagram.join(&edges, node);
            let made =
                if step.operator.makes_records() { &step.signature.output } else { &step.signature.input };
            edges = vec![Edge::leaving(node, Some(made.ty.to_string()))];
        }
        edges
    }

    fn code(&self, step: &Step) -> Option<String> {
        match &step.body {
            Body::Inline(rust) => Some(code::hiding_build_values(rust.as_str(), self.cx)),
            Body::Mapping(mapping) => Some(code::written(mapping.span, self.cx)),
            Body::Operator | Body::Imported { .. } => Some(format!("uses: {}", step.name)),
        }
    }
}

fn as_written(template: &Template) -> String {
    let parts = template.parts.iter().map(|part| match part {
        Part::Text(text) => text.clone(),
        Part::Variable(variable) => format!("${{{}}}", variable.name),
    });
    parts.collect()
}
