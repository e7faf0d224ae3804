use super::Diagram;
use crate::Compilation;

fn drawn(config: &str) -> Diagram {
    let (mut cx, text) = Compilation::for_text("shop.yaml", config);
    let graph = crate::check_text(&text, &mut cx).unwrap_or_else(|| panic!("{}", cx.render(false)));
    Diagram::of(&graph, &cx)
}

const PIPELINE: &str = r#"
types:
  order: {type: object, properties: {id: {type: string}}}
input: {stdin: {}, schema: order}
pipeline:
  processors:
    - switch:
        - check: this.id == "<b>"
          processors:
            - label: mark
              mutation: |
                root.id = "a"
                if this.id == "" {
                  root.id = "b"
                }
    - cache: {resource: seen, operator: set, key: hunter2}
output:
  fallback: [{resource: bin}, {resource: bin}]
cache_resources: [{label: seen, memory: {}}]
output_resources: [{label: bin, drop: {}}]
"#;

#[test]
fn a_pipeline_in_mermaid() {
    let expected = r#"flowchart LR
  n0(["stdin"])
  n4[("seen<br>memory")]
  n5{{"fallback"}}
  n6(["bin<br>drop"])
  subgraph g0["pipeline"]
    n1["switch"]
    n2["mark<br>mutation"]
    n3["cache"]
  end
  n0 -->|"order"| n1
  n1 -->|"this.id == #34;#60;b#62;#34;<br>order"| n2
  n3 -.-> n4
  n1 -->|"order"| n3
  n2 --> n3
  n3 --> n5
  n5 --> n6
  n5 -->|"if refused"| n6
"#;
    assert_eq!(drawn(PIPELINE).mermaid(), expected);
}

#[test]
fn code_is_shown_as_written_and_other_text_is_not() {
    let diagram = drawn(PIPELINE);
    let code = |index: usize| diagram.nodes[index].code.as_deref().unwrap();
    assert_eq!(code(2), "root.id = \"a\"\nif this.id == \"\" {\n  root.id = \"b\"\n}");
    assert_eq!(code(3), "resource: seen\noperator: set\nkey: …");
}

#[test]
fn a_dataflow_in_dot() {
    let config = "
apiVersion: 0.6.0
meta: {name: shout, version: 0.1.0, namespace: shop}
config: {converter: raw}
topics:
  words: {schema: {value: {type: string}}}
  sizes: {schema: {value: {type: u32}}}
services:
  measure:
    sources: [{type: topic, id: words}]
    dead-letter: odd
    transforms: [{operator: map, run: 'fn size(word: String) -> Result<u32> { Ok(word.len() as u32) }'}]
    sinks: [{type: topic, id: sizes}]
";
    let expected = r#"digraph "shop/shout" {
  rankdir=LR;
  n0 [label="sizes", shape=box, style=rounded];
  n1 [label="words", shape=box, style=rounded];
  n3 [label="odd", shape=box, style=rounded];
  subgraph cluster_0 { label="measure";
    n2 [label="size\nmap", shape=box];
  }
  n1 -> n2 [label="string"];
  n2 -> n0 [label="u32"];
  n2 -> n3 [label="dead letters", style=dashed];
}
"#;
    assert_eq!(drawn(config).dot(), expected);
}
