use super::selection::Selection;
use super::shape;
use crate::bloblang::{Mapping, parse_mapping};
use crate::graph::chain::{Chain, Step};
use crate::graph::{Node, Value};
use crate::{Compilation, check_text};

fn parsed(source: &str) -> Mapping {
    let (mut cx, text) = Compilation::for_text("test.blobl", source);
    parse_mapping(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)))
}

/// The pipeline's processors, after the passes.
fn processors(list: &str, rest: &str, optimize: bool) -> Vec<Node> {
    let source = format!("pipeline:\n  processors: {list}\n{rest}");
    let (mut cx, text) = Compilation::for_text("flow.yaml", &source);
    let mut graph = check_text(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)));
    super::run(&mut graph, optimize);
    graph.stream.unwrap().root.field("pipeline").field("processors").processors().to_vec()
}

fn last_chain(list: &str, rest: &str) -> Chain {
    match processors(list, rest, true).pop().map(|node| node.settings.value) {
        Some(Value::Chain(chain)) => chain,
        other => panic!("not a chain: {other:?}"),
    }
}

fn outline(nodes: &[Node]) -> String {
    let nodes = nodes.iter().map(|node| match &node.settings.value {
        Value::Chain(chain) => format!("[{}]", outline_steps(&chain.steps)),
        Value::Processors(children) => format!("{}({})", node.component.name, outline(children)),
        _ => node.component.name.to_owned(),
    });
    nodes.collect::<Vec<_>>().join(" ")
}

fn outline_steps(steps: &[Step]) -> String {
    let steps = steps.iter().map(|step| match step {
        Step::Mapping(..) => "map".to_owned(),
        Step::Mutation(..) => "mutate".to_owned(),
        Step::Switch(_, cases) => format!("switch/{}", cases.len()),
        Step::Try(_, steps) => format!("try({})", outline_steps(steps)),
        Step::Check(..) => "check".to_owned(),
        Step::Catch(_, steps) => format!("catch({})", outline_steps(steps)),
    });
    steps.collect::<Vec<_>>().join(" ")
}

fn fused(list: &str) -> String {
    outline(&processors(list, "", true))
}

fn dotted<T: AsRef<str>>(paths: &[Vec<T>]) -> String {
    let paths = paths.iter().map(|path| path.iter().map(T::as_ref).collect::<Vec<_>>().join("."));
    paths.collect::<Vec<_>>().join(" ")
}

#[test]
fn neighbours_are_fused_only_when_optimising() {
    let list = "[{mapping: a}, {noop: {}}, {mutation: b}, {split: {}}, {try: [{bloblang: c}]}, {catch: []},
        {switch: [{check: d, processors: [{mapping: e}]}, {processors: [{noop: {}}]}]}]";
    assert_eq!(fused(list), "[map mutate] split [try(map) catch() switch/2]");
    assert_eq!(outline(&processors(list, "", false)), "[map] noop [mutate] split try([map]) catch() switch");
}

#[test]
fn a_step_that_sees_its_batch_or_keeps_state_stays_alone() {
    let list = "[{mapping: a}, {mapping: batch_size()}, {mapping: counter()}, {mapping: b}, {mapping: c}]";
    assert_eq!(fused(list), "[map] [map] [map] [map map]");
    assert_eq!(
        fused("[{mapping: a}, {switch: [{check: batch_index() == 0, processors: [{noop: {}}]}]}]"),
        "[map] switch"
    );
}

#[test]
fn steps_fused_within_a_try_still_skip_flagged_messages() {
    assert_eq!(fused("[{try: [{mapping: a}, {mapping: b}, {split: {}}]}]"), "try([try(map map)] split)");
    assert_eq!(fused("[{catch: [{mapping: a}, {mapping: b}, {split: {}}]}]"), "catch([map map] split)");
}

#[test]
fn the_last_chain_packs_only_what_the_output_may_read() {
    let keeps = |output: &str| {
        let chain = last_chain("[{mapping: a}]", &format!("output: {output}"));
        (chain.keeps_structure, chain.keeps_metadata)
    };
    assert_eq!(keeps("{stdout: {}}"), (false, false));
    assert_eq!(keeps("{file: {path: out.txt}}"), (false, false));
    assert_eq!(keeps("{file: {path: '${! @name }'}}"), (true, true));
    assert_eq!(keeps("{stdout: {}, processors: [{mapping: a}]}"), (true, true));
}

#[test]
fn a_selection_holds_the_shortest_paths_that_are_read_from_the_payload() {
    let selected = |source| dotted(&Selection::of_mapping(&parsed(source)).paths);
    assert_eq!(
        selected("root = [this.b.c, a, this.b.d, this.a.x, json(\"e.f\"), this.g.\"*\".h]"),
        "a b.c b.d e.f g"
    );
    assert_eq!(selected("root = this.xs.map_each(this.inner).map_each(x -> x.y + this.outer)"), "outer xs");
    assert_eq!(selected("root = match { this.a => this.b.(c | d) }.or(this.e).catch(this.f)"), "a b e");
    assert_eq!(selected("root = [this.a, this]"), "");
}

#[test]
fn only_the_start_of_a_very_long_path_is_selected() {
    let selection =
        |length| Selection::of_mapping(&parsed(&format!("root = json(\"{}\")", vec!["a"; length].join("."))));
    assert_eq!(selection(100).paths, [["a"; 32]]);
    assert!(selection(1000).whole);
}

#[test]
fn a_chain_selects_until_the_payload_is_replaced() {
    let selected = |list| dotted(&Selection::of_steps(&last_chain(list, "").steps).paths);
    assert_eq!(selected("[{mapping: meta k = a}, {mapping: root.x = b}, {mapping: this | c}]"), "a b");
    assert_eq!(selected("[{mapping: meta k = a}, {catch: [{mapping: this}]}]"), "a");
    assert_eq!(selected("[{mapping: meta k = a}, {mutation: root.x = 1}]"), "");
}

#[test]
fn a_shape_is_known_when_assignments_cannot_meet() {
    let fields = |source| shape::fields(&parsed(source).statements).map(|paths| dotted(&paths));
    assert_eq!(fields("root.b.c = 1\nif x { root.a = 1 } else { root.a = 2 }").as_deref(), Some("a b.c"));
    for unknown in ["root = 1", "root = this\nroot.a = 1", "root.a = {}\nroot.a.b = 1", "root.a = root.b"] {
        assert_eq!(fields(unknown), None, "{unknown}");
    }
    assert_eq!(fields("root.a.b = 1\nroot.a.b = deleted()"), None);
    assert_eq!(fields("meta k = 1"), None);
}

#[test]
fn what_only_a_case_reads_is_deferred() {
    let list = "[{mapping: meta a = this.a.b}, {switch: [{check: this.c, processors: [{mapping: 'root = [this.a, this.c, this.d]'}]}]}]";
    let selection = Selection::of_steps(&last_chain(list, "").steps);
    assert_eq!(
        (dotted(&selection.paths).as_str(), &selection.deferred[..]),
        ("a c d", &[false, false, true][..])
    );
}
