//! The diagram in Mermaid and in Graphviz's DOT.

use super::{Carries, Diagram, Edge, Kind, Node};

impl Diagram {
    pub fn mermaid(&self) -> String {
        let node = |index: usize, node: &Node| {
            let (open, close) = match node.kind {
                Kind::Topic | Kind::Input | Kind::Output => ("([", "])"),
                Kind::Schedule => ("((", "))"),
                Kind::Junction => ("{{", "}}"),
                Kind::Step => ("[", "]"),
                Kind::State | Kind::Resource => ("[(", ")]"),
            };
            format!("n{index}{open}{}{close}", mermaid_label(&node.lines()))
        };
        let group = |index, title: &str| format!("subgraph g{index}[{}]", mermaid_label(&[title]));
        let edge = |edge: &Edge| {
            let arrow = if edge.carries == Carries::Records { "-->" } else { "-.->" };
            let label = Some(edge.lines()).filter(|lines| !lines.is_empty());
            let label = label.map_or(String::new(), |lines| format!("|{}|", mermaid_label(&lines)));
            format!("n{} {arrow}{label} n{}", edge.from, edge.to)
        };
        format!("flowchart LR\n{}", self.statements(node, group, "end", edge))
    }

    pub fn dot(&self) -> String {
        let node = |index: usize, node: &Node| {
            let shape = match node.kind {
                Kind::Topic | Kind::Input | Kind::Output => "box, style=rounded",
                Kind::Schedule => "ellipse",
                Kind::Junction => "hexagon",
                Kind::Step => "box",
                Kind::State | Kind::Resource => "cylinder",
            };
            format!("n{index} [label={}, shape={shape}];", dot_label(&node.lines()))
        };
        let group =
            |index, title: &str| format!("subgraph cluster_{index} {{ label={};", dot_label(&[title]));
        let edge = |edge: &Edge| {
            let style = if edge.carries == Carries::Records { "" } else { ", style=dashed" };
            format!("n{} -> n{} [label={}{style}];", edge.from, edge.to, dot_label(&edge.lines()))
        };
        let statements = self.statements(node, group, "}", edge);
        format!("digraph {} {{\n  rankdir=LR;\n{statements}}}\n", dot_label(&[&self.name]))
    }

    /// Both languages list the free nodes, then each group with its own, then the edges.
    fn statements(
        &self,
        node: impl Fn(usize, &Node) -> String,
        open_group: impl Fn(usize, &str) -> String,
        close_group: &str,
        edge: impl Fn(&Edge) -> String,
    ) -> String {
        let members = |group: Option<usize>, indent: &str| -> String {
            let members = self.nodes.iter().enumerate().filter(|(_, each)| each.group == group);
            members.map(|(index, each)| format!("{indent}{}\n", node(index, each))).collect()
        };
        let groups = self.groups.iter().enumerate().map(|(index, group)| {
            format!(
                "  {}\n{}  {close_group}\n",
                open_group(index, &group.title),
                members(Some(index), "    ")
            )
        });
        let edges = self.edges.iter().map(|each| format!("  {}\n", edge(each)));
        [members(None, "  ")].into_iter().chain(groups).chain(edges).collect()
    }
}

impl Node {
    /// A topic's type is on its edges.
    fn lines(&self) -> Vec<&str> {
        let has_detail = !self.detail.is_empty() && self.kind != Kind::Topic;
        [Some(&*self.title), has_detail.then_some(&*self.detail)].into_iter().flatten().collect()
    }
}

impl Edge {
    fn lines(&self) -> Vec<&str> {
        let dead = (self.carries == Carries::DeadLetters).then_some("dead letters");
        [self.condition.as_deref(), self.ty.as_deref(), dead].into_iter().flatten().collect()
    }
}

/// Mermaid reads HTML and Markdown even between quotes, so their signs become entities.
fn mermaid_label(lines: &[&str]) -> String {
    let escaped = |c: char| match c.is_alphanumeric() || " -_.,/()=!?+".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    let lines: Vec<String> = lines.iter().map(|line| line.chars().map(escaped).collect()).collect();
    format!("\"{}\"", lines.join("<br>"))
}

fn dot_label(lines: &[&str]) -> String {
    let escaped = |line: &&str| line.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join(r"\n"))
}
