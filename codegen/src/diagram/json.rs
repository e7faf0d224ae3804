//! The form that the page of `--ui` reads. `runtime/ui/page/types.d.ts` has the same shapes.

use heck::ToLowerCamelCase;
use serde_json::{Value, json};

use super::{Diagram, Edge, Group, Node};

impl Diagram {
    pub(crate) fn json(&self) -> String {
        let name = |variant: &dyn std::fmt::Debug| format!("{variant:?}").to_lower_camel_case();
        let groups = self.groups.iter().map(|Group { title, meter }| json!({"title": title, "meter": meter}));
        let nodes = self.nodes.iter().map(|node| {
            let Node { kind, title, detail, group, depth, caption, meter, topic, code, place } = node;
            json!({
                "kind": name(kind), "title": title, "detail": detail, "group": group, "depth": depth,
                "caption": caption, "meter": meter, "topic": topic, "code": code, "place": place,
            })
        });
        let edges = self.edges.iter().map(|Edge { from, to, carries, ty, condition, meter }| {
            json!({
                "from": from, "to": to, "carries": name(carries), "type": ty, "condition": condition, "meter": meter,
            })
        });
        let [groups, nodes, edges]: [Value; 3] = [groups.collect(), nodes.collect(), edges.collect()];
        json!({"name": self.name, "groups": groups, "nodes": nodes, "edges": edges}).to_string()
    }
}
