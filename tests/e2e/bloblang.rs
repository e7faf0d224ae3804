//! Compiled Bloblang gives the same bytes and errors with and without the optimising passes.

use crate::support::{Scratch, finish};

const CONFIG: &str = r#"
input: { stdin: {} }
pipeline:
  processors:
    - mapping: meta kind = this.kind
    - switch:
        - check: '@kind == "order"'
          processors:
            - mapping: |
                let rate = ${RATE:2}
                root.lines = this.lines.map_each(line -> { "sum": line.n * $rate, "by": this.user.name })
                root.user.tag = "${TAG}-" + this.user.name
                root.user.gone = deleted()
                root.size = match this.lines.length() { 0 => "empty", this > 1 => "many" }
          fallthrough: true
        - check: '@kind == "edit"'
          processors:
            - mutation: |
                root.raw = "hi".bytes()
                root.half = this.n.or(1) / 2
            - mapping: 'root = this.merge({ "type": this.raw.type() })'
        - check: this.kind.has_prefix("deep")
          processors:
            - mapping: |
                map down { root = if this > 0 { (this - 1).apply("down") } else { "done" } }
                root.end = this.n.apply(this.map)
        - check: '@kind == "corners"'
          processors:
            - mapping: |
                root.id = this.missing.uuid_v5()
                root.narrow = this.n.float32().string()
                root.when = this.t.timestamp().(t -> [t.escape_html(), t.unescape_html(), t.format()].unique())
        - processors:
            - try:
                - mapping: root = if @kind == "drop" { deleted() } else { [(-1).log()] }
                - mapping: root = "skipped"
    - catch:
        - mapping: 'root = { "kept": content().string(), "by": error_source_name(), "why": error().slice(0, 26) }'
output: { stdout: {} }
"#;

const CASES: &[(&str, &str)] = &[
    (
        r#"{"kind":"order","user":{"name":"ada"},"lines":[{"n":1.5}]}"#,
        r#"{"half":0.5,"lines":[{"by":"ada","sum":3}],"raw":"aGk=","type":"bytes","user":{"tag":"a\"b-ada"}}"#,
    ),
    (r#"{"kind":"edit","n":3}"#, r#"{"half":1.5,"kind":"edit","n":3,"raw":"aGk=","type":"bytes"}"#),
    (r#"{"kind":"deep","n":4999,"map":"down"}"#, r#"{"end":"done"}"#),
    (
        r#"{"kind":"deep","n":5000,"map":"down"}"#,
        r#"{"by":"mapping","kept":"{\"kind\":\"deep\",\"n\":5000,\"map\":\"down\"}","why":"failed assignment (line 2)"}"#,
    ),
    (
        r#"{"kind":"corners","n":1234567.125,"t":"2030-03-31T00:30:00Z"}"#,
        r#"{"id":null,"narrow":"1234567.1","when":["2030-03-31T00:30:00Z"]}"#,
    ),
    (r#"{"kind":"drop"}"#, ""),
    (
        r#"{"kind":"nan"}"#,
        r#"{"by":"mapping","kept":"{\"kind\":\"nan\"}","why":"JSON cannot hold NaN or an"}"#,
    ),
    ("not json", r#"{"by":null,"kept":"not json","why":"failed assignment (line 1)"}"#),
];

#[test]
fn both_paths_give_the_same_bytes_and_errors() {
    let scratch = Scratch::with(&[("flow.yaml", CONFIG)]);
    let input: String = CASES.iter().map(|(input, _)| format!("{input}\n")).collect();
    let expected: Vec<_> =
        CASES.iter().map(|(_, output)| *output).filter(|output| !output.is_empty()).collect();
    for path in [&[][..], &["--no-optimize"]] {
        scratch.build_with("flow.yaml", path);
        let output = finish(scratch.built(&[]).env("TAG", "a\"b"), &input).succeeded();
        assert_eq!(output.lines().collect::<Vec<_>>(), expected, "{path:?}");
    }
}
