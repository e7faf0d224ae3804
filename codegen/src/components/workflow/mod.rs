//! `branch`, and `workflow`, whose order is settled at build time.

mod paths;

use super::checks::{fixed_text, require_processors};
use super::{Component, Field, Kind, Type, processor};
use crate::Compilation;
use crate::diagnostic::{Diagnostic, quoted_list};
use crate::graph::{Node, Setting, Value};
use crate::source::{Span, Text};

const DECIDED: &str = "the order of a workflow";

const BRANCH: &[Field] = &[
    Field::new(
        "request_map",
        Type::Mapping,
        "Makes the request; `deleted()` skips. Without one, it is a copy.",
    )
    .optional(),
    Field::new("processors", Type::Processors, "What the requests run through. Each must give one result."),
    Field::new("result_map", Type::Mapping, "Writes the result, as `this`, onto the original, as `root`.")
        .optional(),
];

pub const ALL: &[Component] = &[
    processor("branch", "processors::branch", "Makes a request from each message, processes it, and maps the result back.")
        .fields(BRANCH)
        .example("{request_map: root = this.host, processors: [{command: {name: ./lookup}}], result_map: root.owner = this}")
        .finish(|node, cx| require_processors(&node.settings, "a branch", cx)),
    processor("workflow", "processors::workflow", "Runs branches in tiers, and records in each message how they went.")
        .fields(&[
            Field::new("meta_path", Type::String, "Where the record goes. If empty, a failure flags the message.")
                .or("meta.workflow"),
            Field::new(
                "order",
                Type::List(&Type::List(&Type::String)),
                "Tiers of branches or branch resources. By default, each follows those whose results it reads.",
            )
            .or("[]"),
            Field::new("branch_resources", Type::List(&Type::Resource(Kind::Processor)), "Labels of more branches.")
                .or("[]"),
            Field::new("branches", Type::Map(&Type::Object("processors::branch::Settings", BRANCH)), "Branches, by name.")
                .or("{}"),
        ])
        .example("branches: {double: {request_map: root = this.n, processors: [{mapping: root = this * 2}], result_map: root.m = this}}")
        .finish(settle_order),
];

/// The names in a workflow's `order` that can only be resources, which must be read before it is finished.
pub fn resources_in_order(node: &Node) -> Vec<Text> {
    if node.component.name != "workflow" {
        return Vec::new();
    }
    let names = node.settings.field("order").items().iter().flat_map(Setting::items);
    let names = names.filter_map(|name| if let Value::Text(text) = &name.value { Some(text) } else { None });
    names.filter(|name| inline_branches(node).all(|(inline, _)| inline != name.as_str())).cloned().collect()
}

fn inline_branches(node: &Node) -> impl Iterator<Item = (&str, &Setting)> {
    let entries =
        if let Value::Map(entries) = &node.settings.field("branches").value { &entries[..] } else { &[] };
    entries.iter().map(|(name, branch)| (name.as_constant().unwrap_or_default(), branch))
}

struct Branch {
    name: String,
    span: Span,
    reads: Vec<paths::Path>,
    writes: Vec<paths::Path>,
}

impl Branch {
    fn new(name: &str, span: Span, settings: &Setting) -> Self {
        let reads = settings.field("request_map").mapping().map(paths::read).unwrap_or_default();
        let writes = settings.field("result_map").mapping().map(paths::written).unwrap_or_default();
        Self { name: name.to_owned(), span, reads, writes }
    }

    fn needs(&self, other: &Self) -> bool {
        self.name != other.name
            && self.reads.iter().any(|read| other.writes.iter().any(|write| read.starts_with(write)))
    }
}

fn settle_order(node: &mut Node, cx: &mut Compilation) {
    let mut resources = node.settings.field("branch_resources").items().to_vec();
    for label in resources_in_order(node) {
        if resources.iter().all(|listed| listed.text() != Some(label.as_str())) {
            resources.push(derived(label.span(), Value::Text(label)));
        }
    }
    node.settings.field_mut("branch_resources").value = Value::List(resources);
    let branches = branches(node, cx);
    let order = node.settings.field_mut("order");
    if !order.items().is_empty() {
        return check_order(order, &branches, cx);
    }
    let span = order.span;
    let name = |branch: &Branch| derived(span, Value::Text(Text::at(&branch.name, branch.span)));
    let tier = |tier: Vec<Branch>| derived(span, Value::List(tier.iter().map(name).collect()));
    order.value = Value::List(tiers(branches, cx).into_iter().map(tier).collect());
}

fn derived(span: Span, value: Value) -> Setting {
    Setting { span, written: false, value }
}

fn branches(node: &Node, cx: &mut Compilation) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    for (name, settings) in inline_branches(node) {
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        {
            cx.error(settings.span, "a branch's name is made of letters, digits, `-` and `_`");
        }
        require_processors(settings, "a branch", cx);
        branches.push(Branch::new(name, settings.span, settings));
    }
    for setting in node.settings.field("branch_resources").items() {
        let label = setting.text().unwrap_or_default();
        let resource =
            cx.resource(Kind::Processor, label).filter(|resource| resource.component.name == "branch");
        match resource.map(|resource| Branch::new(label, setting.span, &resource.settings)) {
            None => cx.error(
                setting.span,
                format!("the resource `{label}` is in a workflow, so it must be a `branch`"),
            ),
            Some(_) if branches.iter().any(|other| other.name == label) => {
                cx.error(setting.span, format!("this workflow has two branches called `{label}`"));
            }
            Some(branch) => branches.push(branch),
        }
    }
    branches
}

fn check_order(order: &Setting, branches: &[Branch], cx: &mut Compilation) {
    let mut seen = Vec::new();
    for tier in order.items() {
        if tier.items().is_empty() {
            cx.error(tier.span, "a tier of `order` can't be empty");
        }
        for setting in tier.items() {
            let Some(name) = fixed_text(setting, DECIDED, cx).map(Text::as_str) else { return };
            if seen.contains(&name) {
                cx.error(setting.span, format!("`{name}` is in `order` twice"));
            }
            seen.push(name);
        }
    }
    for Branch { name, span, .. } in branches.iter().filter(|branch| !seen.contains(&&*branch.name)) {
        let error = Diagnostic::error(order.span, format!("`order` leaves out the branch `{name}`"));
        cx.report(error.also(*span, "declared here").help("add it to a tier"));
    }
}

/// Each tier holds the branches that need none of those still waiting.
fn tiers(mut waiting: Vec<Branch>, cx: &mut Compilation) -> Vec<Vec<Branch>> {
    let mut tiers = Vec::new();
    while let Some(first) = waiting.first() {
        let ready: Vec<bool> =
            waiting.iter().map(|branch| !waiting.iter().any(|other| branch.needs(other))).collect();
        if !ready.contains(&true) {
            let names = quoted_list(waiting.iter().map(|branch| &branch.name));
            let error =
                Diagnostic::error(first.span, format!("a circular dependency holds up the branches {names}"));
            cx.report(error.help("each reads what another writes; give the workflow an `order`"));
            break;
        }
        let mut ready = ready.into_iter();
        tiers.push(waiting.extract_if(.., |_| ready.next() == Some(true)).collect());
    }
    tiers
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each branch is a name, the path that it reads and the path that it writes.
    fn tiers_of(branches: &[(&str, &str, &str)]) -> Option<Vec<String>> {
        let (mut cx, text) = Compilation::for_text("test", "");
        let paths = |dotted: &str| vec![dotted.split('.').map(str::to_owned).collect()];
        let branch = |&(name, read, write): &(&str, &str, &str)| Branch {
            name: name.to_owned(),
            span: text.span(),
            reads: paths(read),
            writes: paths(write),
        };
        let tiers = tiers(branches.iter().map(branch).collect(), &mut cx);
        (cx.error_count() == 0)
            .then(|| tiers.iter().map(|tier| tier.iter().map(|branch| &*branch.name).collect()).collect())
    }

    #[test]
    fn a_branch_follows_those_that_write_what_it_reads() {
        let branches = [("a", "y.inner", "z"), ("b", "x", "y"), ("c", "w", "x"), ("d", "v", "v")];
        assert_eq!(tiers_of(&branches).unwrap(), ["cd", "b", "a"]);
        assert_eq!(tiers_of(&[("a", "x", "y"), ("b", "y", "x")]), None);
    }
}
