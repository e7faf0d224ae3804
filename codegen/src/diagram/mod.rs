//! A config as boxes and arrows, for `pipesmith graph` and the page of `--ui`.
//!
//! It is drawn from the graph as it was written, before any pass has fused its steps.

mod code;
mod dataflow;
mod json;
mod stream;
#[cfg(test)]
mod tests;
mod text;

use crate::Compilation;
use crate::env::Template;
use crate::graph::Graph;
use crate::source::Span;

#[derive(Debug, Default)]
pub struct Diagram {
    name: String,
    /// The frames around steps: a service's, or a list of processors'.
    groups: Vec<Group>,
    /// Those of a group are in the order that they are written.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// What the topics are stored under, which may be known only when the executable starts.
    pub(crate) topics: Vec<Template>,
}

#[derive(Debug)]
struct Group {
    title: String,
    /// A service's own counts.
    meter: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    Topic,
    Schedule,
    Input,
    Output,
    /// A buffer, or an input or output that holds others.
    Junction,
    #[default]
    Step,
    State,
    /// A cache or a rate limit.
    Resource,
}

#[derive(Debug, Default)]
struct Node {
    kind: Kind,
    title: String,
    /// The operator, the component or the type.
    detail: String,
    group: Option<usize>,
    /// How many steps it is inside of.
    depth: usize,
    /// What leads to the run of steps that it begins, such as a case's check.
    caption: Option<String>,
    meter: Option<String>,
    /// Its index in [`Diagram::topics`].
    topic: Option<usize>,
    code: Option<String>,
    /// `FILE:LINE`
    place: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Carries {
    #[default]
    Records,
    DeadLetters,
    /// Reads and writes of a state or a resource.
    Access,
}

#[derive(Clone, Debug, Default)]
struct Edge {
    from: usize,
    to: usize,
    carries: Carries,
    ty: Option<String>,
    /// When it is taken.
    condition: Option<String>,
    /// Where the nodes' own counts don't tell its traffic.
    meter: Option<String>,
}

impl Diagram {
    pub fn of(graph: &Graph, cx: &Compilation) -> Self {
        match (&graph.stream, &graph.dataflow) {
            (Some(stream), _) => stream::draw(stream, cx),
            (None, Some(dataflow)) => dataflow::draw(dataflow, cx),
            (None, None) => Self::default(),
        }
    }

    fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn add_group(&mut self, title: String, meter: Option<String>) -> usize {
        self.groups.push(Group { title, meter });
        self.groups.len() - 1
    }

    /// Gives edges that have only their start their end.
    fn join(&mut self, loose: &[Edge], to: usize) {
        self.edges.extend(loose.iter().map(|edge| Edge { to, ..edge.clone() }));
    }
}

impl Edge {
    /// One whose end is still to be given, by [`Diagram::join`].
    fn leaving(from: usize, ty: Option<String>) -> Self {
        Self { from, ty, ..Self::default() }
    }
}

/// The key under which the page is sent a meter's counts. `runtime/ui` makes the same.
fn meter(path: &str, label: impl std::fmt::Display) -> Option<String> {
    Some(format!("{path}:{label}"))
}

/// The file's name alone, since the executable may be read far from where it was built.
fn place(span: Span, cx: &Compilation) -> Option<String> {
    let file = cx.sources.file(span.file).path.file_name()?.to_string_lossy();
    Some(format!("{file}:{}", cx.sources.position(span).line))
}
