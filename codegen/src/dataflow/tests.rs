//! What a user reads when a dataflow is wrong.

use crate::Compilation;
use crate::graph::Graph;

const FLOW: &str = "\
apiVersion: 0.6.0
meta: {name: orchard, version: 0.1.0, namespace: tests}
config: {converter: json}
types:
  apple: {type: object, properties: {grams: {type: u32}}}
  pear: {type: object, properties: {grams: {type: u32}}}
topics:
  east: {schema: {value: {type: apple}}}
  west: {schema: {value: {type: apple}}}
  sizes: {schema: {key: {type: string}, value: {type: u32}}}
services:
  weigh:
    sources:
      - {type: topic, id: east}
      - {type: topic, id: west}
    transforms:
      - operator: map
        run: |
          fn size(apple: Apple) -> Result<u32> { Ok(apple.grams) }
    sinks:
      - {type: topic, id: sizes}
";

/// Checks [`FLOW`] with one piece of it replaced.
fn check(old: &str, new: &str) -> (Option<Graph>, Compilation) {
    assert!(FLOW.contains(old), "{old}");
    let (mut cx, text) = Compilation::for_text("flow.yaml", &FLOW.replacen(old, new, 1));
    (crate::check_text(&text, &mut cx), cx)
}

#[track_caller]
fn assert_shown(old: &str, new: &str, expected: &str) {
    let shown = check(old, new).1.render(false);
    assert_eq!(shown.trim(), expected.trim(), "\n{shown}");
}

/// Each case is a replacement, and the line and message of the only diagnostic that it gives.
#[track_caller]
fn assert_each_gives_one(cases: &[(&str, &str, &str)]) {
    for (old, new, expected) in cases {
        let (_, cx) = check(old, new);
        let line = |span: Option<_>| cx.sources.position(span.unwrap()).line;
        let found: Vec<_> =
            cx.diagnostics.iter().map(|one| format!("{}: {}", line(one.span), one.message)).collect();
        assert_eq!(found, [*expected], "{new}");
    }
}

#[test]
fn a_source_of_another_type_shows_both_and_suggests_a_map() {
    assert_shown(
        "east: {schema: {value: {type: apple",
        "east: {schema: {value: {type: pear",
        "
error: the source `east` gives `pear`, but the service works on `apple`
  --> flow.yaml:14:27
   |
 8 |   east: {schema: {value: {type: pear}}}
   |                                 ---- the topic `east` gives `pear`
 9 |   west: {schema: {value: {type: apple}}}
   |                                 ----- the topic `west` gives `apple`
...
14 |       - {type: topic, id: east}
   |                           ^^^^
   |
   = help: convert it with a `map` on this source:
             transforms:
               - operator: map
                 run: |
                   fn convert(value: Pear) -> Result<Apple> { ... }",
    );
}

#[test]
fn a_sink_of_another_type_points_at_the_step_and_the_topic() {
    assert_shown(
        "Result<u32>",
        "Result<Vec<u32>>",
        "
error: the sink `sizes` takes `u32`, but gets `list of u32`
  --> flow.yaml:21:27
   |
10 |   sizes: {schema: {key: {type: string}, value: {type: u32}}}
   |                                                       --- `sizes` holds `u32`
...
19 |           fn size(apple: Apple) -> Result<Vec<u32>> { Ok(apple.grams) }
   |                                           -------- `size` gives `list of u32`
20 |     sinks:
21 |       - {type: topic, id: sizes}
   |                           ^^^^^
   |
   = help: to send each item as a record, make the step that gives the list a `flat-map`",
    );
}

#[test]
fn an_error_in_a_signature_is_at_its_column() {
    assert_shown(
        "apple: Apple",
        "apple: Aple",
        "
error: the `map` step `size` uses `Aple`, which is not a declared type
  --> flow.yaml:19:26
   |
19 |           fn size(apple: Aple) -> Result<u32> { Ok(apple.grams) }
   |                          ^^^^
   |
   = help: did you mean `Apple`?",
    );
}

#[test]
fn signatures_must_suit_their_operator() {
    assert_each_gives_one(&[
        ("apple: Apple", "apple: Pear", "19: `size` takes `pear`, but gets `apple`"),
        ("apple: Apple", "apple: &Apple", "19: the `map` step `size` must take and return owned values"),
        (
            "apple: Apple",
            "all: Vec<Apple>",
            "19: the `map` step `size` can't take a `Vec`, other than `Vec<u8>`",
        ),
        ("apple: Apple", "", "19: the `map` step `size` must take a record, or a key and a record"),
        ("apple: Apple", "key: u8, apple: Apple", "19: the key of `size` must be an `Option`"),
        (
            "apple: Apple",
            "key: Option<u8>, apple: Apple",
            "19: `size` takes a key, but its records have none",
        ),
        ("fn size", "async fn size", "19: the `map` step `size` can't be `async`"),
        ("fn size", "use std::fmt; fn size", "19: `run` must hold one function and nothing else"),
        ("Result<u32>", "u32", "19: the `map` step `size` must return `Result<T>`"),
        (
            "Result<u32>",
            "Result<(Option<u8>, u32)>",
            "21: the sink `sizes` takes keys of `string`, but gets keys of `u8`",
        ),
        (
            "operator: map",
            "operator: filter-map",
            "19: the `filter-map` step `size` must return `Result<Option<T>>`",
        ),
        ("grams) }", "grams }", "19: this is not valid Rust: a bracket, quote or comment is not matched"),
        ("apple.grams", &"!".repeat(10_000), "19: this Rust nests deeper than the limit of 200"),
    ]);
}

#[test]
fn topics_and_names_are_checked() {
    assert_each_gives_one(&[
        ("0.6.0", "0.7.0", "1: `apiVersion` can't be `0.7.0` in a dataflow"),
        ("name: orchard, ", "", "2: `meta` needs `name`"),
        ("east: {", "east: {name: East, ", "8: `East` is not a valid topic name"),
        ("east: {", "east: {nmae: up, ", "8: a topic has no key `nmae`"),
        (
            "{type: apple}",
            "{type: apple, converter: raw}",
            "8: the `raw` converter can't carry `apple`, the type of the topic `east`",
        ),
        ("key: {type: string}", "key: {type: pear}", "10: a key can't be of type `pear`"),
        ("id: west", "id: north", "15: there is no topic `north` under `topics`"),
        ("transforms:", "transform:", "16: a service has no key `transform`"),
        (
            "    sinks:",
            "    dead-letter: east\n    sinks:",
            "20: a record that fails would go back to `east` and fail again, for ever",
        ),
        (
            "topics:",
            "schedule: {often: {cron: 61 * * * *}}\ntopics:",
            "7: `61 * * * *` is not a cron expression",
        ),
        (
            "topics:",
            "imports: [{pkg: farm/tools@1.0.0}]\ntopics:",
            "7: nothing says where the package `farm/tools` is",
        ),
    ]);
}

#[test]
fn dead_letters_are_compared_with_sources_by_the_name_that_is_stored() {
    let flow = |east: &str, sizes: &str| {
        FLOW.replace("east: {", &format!("east: {{name: {east}, "))
            .replace("sizes: {", &format!("sizes: {{name: {sizes}, "))
            .replace("    sinks:", "    dead-letter: sizes\n    sinks:")
    };
    let circle = "20: a record that fails would go back to `sizes` and fail again, for ever";
    assert_each_gives_one(&[(FLOW, &flow("crates", "crates"), circle)]);
    assert!(check(FLOW, &flow("sizes", "crates")).0.is_some());
}

#[test]
fn windows_and_states_are_checked() {
    let with = |line: &str| format!("    {line}\n    sinks:");
    let window =
        |timing: &str| with(&format!("window: {{assign-timestamp: {{mapping: root = 0}}, {timing}}}"));
    assert_each_gives_one(&[
        ("    sinks:", &window("tumbling: {duration: 0s}"), "20: `duration` must be at least `1ms`"),
        ("    sinks:", &window("sliding: {duration: 1m}"), "20: a sliding window needs `slide`"),
        (
            "    sinks:",
            &window("tumbling: {duration: 1m}, watermark: {idleness: 59s}"),
            "20: `idleness` is less than the window's `duration`",
        ),
        ("    sinks:", &with("window: {tumbling: {duration: 1m}}"), "20: a window needs `assign-timestamp`"),
        ("    sinks:", &with("states: {seen: {from: wiegh.seen}}"), "20: there is no service `wiegh`"),
        ("    sinks:", &with("states: {seen: {type: u32}}"), "20: the state `seen` is not a `keyed-state`"),
    ]);
}

#[test]
fn a_mapping_makes_what_the_next_rust_step_takes() {
    let steps = "transforms:
      - {operator: map, output: pear, mapping: root = this}
      - {operator: flat-map, mapping: 'root = [this]'}
      - {operator: filter, mapping: root = true}";
    let mut dataflow = check("transforms:", steps).0.unwrap().dataflow.unwrap();
    let typed: Vec<_> =
        dataflow.mappings_mut().map(|each| format!("{} -> {}", each.input.ty, each.result.ty)).collect();
    assert_eq!(typed, ["apple -> pear", "pear -> list of apple", "apple -> bool"]);
    let two_maps = "transforms:\n      - {operator: map, mapping: root = 1}\n      - {operator: map, mapping: root = this}";
    assert_each_gives_one(&[(
        "transforms:",
        two_maps,
        "17: nothing after this mapping says what type it makes",
    )]);
}

#[test]
fn requests_for_one_crate_are_merged_if_they_can_be() {
    let asking = |version: &str| {
        let first = "{name: rand, version: '0.8', features: [small_rng]}";
        format!(
            "dependencies: [{first}, {{name: rand, version: '{version}'}}, {{name: sdfg, git: any}}]\n        run:"
        )
    };
    let dependencies = check("run:", &asking("0.8.5")).0.unwrap().dataflow.unwrap().dependencies;
    let expected = ("rand".into(), r#"{ version = "0.8, 0.8.5", features = ["small_rng"] }"#.into());
    assert_eq!(dependencies, [expected].into());
    assert_each_gives_one(&[("run:", &asking("0.9"), "18: two different crates are called `rand`")]);
}

#[test]
fn polars_frames_are_refused_in_the_version_that_had_them() {
    let states = "states: [{name: crop, type: keyed-state, properties: {key: {type: string}, \
                  value: {type: arrow-row, properties: {grams: {type: u32}}}}}]";
    let window = "window: {tumbling: {duration: 1m}, assign-timestamp: {mapping: root = 0}, \
                  flush: {run: 'fn total() -> Result<u32, String> { Ok(crop().height()) }'}}";
    let old = format!("{}    {states}\n    {window}\n", FLOW.replace("0.6.0", "0.4.0"));
    assert_each_gives_one(&[(FLOW, &old, "23: `crop()` is a Polars frame, which is not supported")]);
}
