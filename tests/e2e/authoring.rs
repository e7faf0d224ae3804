//! What helps to write a pipeline: unit tests, templates, files of resources and overrides.

use crate::support::{Scratch, finish};

const TESTED: &str = r#"
pipeline:
  processors:
    - label: fetch
      command: {name: "false"}
    - mapping: |
        meta seen = counter()
        root.price = this.price * ${RATE:1}
tests:
  - name: converts
    environment: {RATE: 2}
    mocks: {fetch: {mapping: root.price = 4}}
    input_batch: [{content: a}]
    output_batches: [[{json_equals: {price: 8}, metadata_equals: {seen: 1}, content_matches: '\d'}]]
  - name: is wrong
    mocks: {fetch: {mapping: root.price = 4}}
    input_batch: [{content: a}]
    output_batches: [[{json_equals: {price: 8}, metadata_equals: {seen: 1}}]]
"#;

#[test]
fn unit_tests_start_afresh_and_show_what_differs() {
    let scratch = Scratch::with(&[("deep/prices.yaml", TESTED), ("untested.yaml", "input: {stdin: {}}")]);
    let tested = finish(&mut scratch.pipesmith(&["test", "./..."]), "");
    let expected = "\
ok      deep/prices.yaml:10: converts
FAILED  deep/prices.yaml:15: is wrong
        batch 0, message 0: the JSON differs
          root.price: expected 8, received 4
1 passed, 1 failed
";
    assert_eq!(tested.stdout.replace("./", ""), expected, "{}", tested.stderr);
    tested.failed();
}

const TEMPLATE: &str = r#"
name: tag
type: processor
fields:
  - {name: text, type: string}
  - {name: times, type: int, default: 1}
mapping: |
  root.processors = range(0, this.times).map_each(_ -> {
    "mapping": "root = content().string() + %q".format(this.text + @label)
  })
tests:
  - name: once
    config: {text: a}
    expected: {processors: [{mapping: 'root = content().string() + "a"'}]}
"#;

#[test]
fn templates_resources_and_overrides_shape_a_pipeline() {
    let scratch = Scratch::with(&[
        ("templates/tag.yaml", TEMPLATE),
        ("more.yaml", "processor_resources: [{label: mark, tag: {text: '${SIGN}', times: 2}}]"),
        ("pipeline.yaml", "pipeline: {processors: [resource: mark]}"),
        ("wrong.yaml", "pipeline: {processors: [tag: {text: a, times: many}]}"),
    ]);
    let reading = ["-t", "templates/*.yaml", "-r", "more.yaml", "-s", "pipeline.processors.-.tag.text=!"];
    let ran = finish(scratch.pipesmith(&["run", "--debug", "-e", "SIGN=+"]).args(reading), "a\n");
    assert_eq!(ran.succeeded(), "a+mark+mark!\n");
    let said =
        finish(&mut scratch.pipesmith(&["check", "wrong.yaml", "-t", "templates/tag.yaml"]), "").failed();
    assert!(said.contains("`times` must be a whole number") && said.contains("wrong.yaml:1:47"), "{said}");
    finish(&mut scratch.pipesmith(&["template", "lint", "templates/tag.yaml"]), "").succeeded();
}
