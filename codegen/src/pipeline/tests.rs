use crate::components::{self, Kind};
use crate::graph::{Graph, Value};
use crate::{Compilation, Options};

fn read_with(source: &str, options: Options) -> (Compilation, Option<Graph>) {
    let (mut cx, text) = Compilation::for_text("flow.yaml", source);
    cx.options = options;
    let graph = crate::check_text(&text, &mut cx);
    (cx, graph)
}

fn messages(source: &str) -> Vec<String> {
    let (cx, _) = read_with(source, Options::default());
    cx.diagnostics.into_iter().map(|found| [vec![found.message], found.help].concat().join("; ")).collect()
}

#[test]
fn an_error_shows_its_place_and_a_fix() {
    let (cx, _) = read_with("pipeline:\n  processors:\n    - splitt: {}\n", Options::default());
    let expected = "\
error: there is no processor called `splitt`
 --> flow.yaml:3:7
  |
3 |     - splitt: {}
  |       ^^^^^^
  |
  = help: did you mean `split`?

";
    assert_eq!(cx.render(false), expected);
}

#[test]
fn each_mistake_gives_one_error_and_one_run_gives_all() {
    let source = "
pipeline:
  processors:
    - sleep: {duraton: 1s}
    - split: {size: '${N:ten}'}
    - awk: {}
    - split:
      size: 1
    - ${STEP}
";
    let expected = [
        "`sleep` has no field `duraton`; did you mean `duration`?",
        "`size` must be a whole number",
        "Pipesmith doesn't have the `awk` processor",
        "`size` can't stand beside `split`; it is a field of `split`: indent it further",
        "`${STEP}` would change a component, which is fixed at build time; give its value to the build: `--build-env STEP=VALUE`",
    ];
    let found = messages(source);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn resources_come_after_those_they_use() {
    let source =
        "processor_resources: [{label: a, resource: b}, {label: b, resource: c}, {label: c, noop: {}}]";
    let resources = read_with(source, Options::default()).1.unwrap().stream.unwrap().resources;
    assert_eq!(resources.iter().flat_map(|node| node.label.as_deref()).collect::<Vec<_>>(), ["c", "b", "a"]);
    let found = messages("processor_resources: [{label: a, resource: b}, {label: b, resource: a}]");
    assert!(matches!(&found[..], [only] if only.starts_with("the resource `a` uses itself")), "{found:?}");
}

#[test]
fn overrides_and_build_variables_change_the_config() {
    let pair = |key: &str, value: &str| (key.to_owned(), value.to_owned());
    let options = Options {
        overrides: vec![pair("pipeline.processors.-.split.size", "7"), pair("input.file.paths", "a.txt")],
        build_env: vec![pair("STEP", "noop")],
        ..Options::default()
    };
    let root = read_with("pipeline: {processors: [{${STEP}: {}}]}", options).1.unwrap().stream.unwrap().root;
    let [noop, split] = root.field("pipeline").field("processors").processors() else { panic!() };
    assert_eq!((noop.component.name, split.settings.field("size").int()), ("noop", Some(7)));
    let Value::Component(input) = &root.field("input").value else { panic!() };
    assert_eq!(input.settings.field("paths").items()[0].text(), Some("a.txt"));
}

#[test]
fn every_description_has_an_example_that_checks() {
    for component in components::all() {
        let indented: String = component.example.lines().map(|line| format!("        {line}\n")).collect();
        let body = format!("      {}:\n{indented}", component.name);
        let source = match component.kind {
            Kind::Input | Kind::Buffer | Kind::Output => format!("{}:\n{body}", component.kind.name()),
            Kind::Processor => format!("pipeline:\n  processors:\n    -\n{body}"),
            Kind::Scanner => format!("input:\n  stdin:\n    scanner:\n{body}"),
            Kind::Cache | Kind::RateLimit => {
                format!("{}_resources:\n    - label: it\n{body}", component.kind.name())
            }
        };
        let undeclared = |message: &String| message.contains("resource with the label");
        let found: Vec<_> = messages(&source).into_iter().filter(|message| !undeclared(message)).collect();
        assert!(found.is_empty(), "{source}\n{found:#?}");
    }
}

#[test]
fn a_codec_may_hold_any_character_or_an_escaped_variable() {
    for (written, delimiter) in [(r"\x7f\x80\uFFFE", "\x7f\u{80}\u{fffe}"), ("${{X}}", "${X}")] {
        let source = format!(r#"input: {{stdin: {{codec: "delim:{written}"}}}}"#);
        let root = read_with(&source, Options::default()).1.unwrap().stream.unwrap().root;
        let scanner = root.field("input").component().unwrap().settings.field("scanner").component().unwrap();
        assert_eq!(scanner.settings.field("custom_delimiter").text(), Some(delimiter));
    }
}

#[test]
fn the_copies_of_nested_brokers_are_bounded_together() {
    let copied = |copies: u32, output: &str| format!("{{broker: {{copies: {copies}, outputs: [{output}]}}}}");
    let found = |copies| messages(&format!("output: {}", copied(copies, &copied(1024, "{drop: {}}"))));
    assert_eq!(found(2), [""; 0]);
    assert_eq!(
        found(1024),
        [
            "these copies come to more than the limit of 65536 components; the copies of nested brokers multiply"
        ]
    );
    assert_eq!(found(0), ["`copies` must be from 1 to 1024"]);
}

#[test]
fn a_template_that_uses_itself_twice_is_refused_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("twice.yaml");
    std::fs::write(&path, "{name: twice, type: processor, mapping: root = this}").unwrap();
    let (mut cx, text) = Compilation::for_text("flow.yaml", "pipeline: {processors: [{twice: {}}]}");
    crate::templates::load(&path, &mut cx).unwrap();
    let answer = r#"{"config": {"try": [{"twice": {}}, {"twice": {}}]}}"#;
    cx.templates.render = Some(Box::new(move |_| Ok(answer.to_owned())));
    assert!(crate::check_text(&text, &mut cx).is_none());
    let found: Vec<_> = cx.diagnostics.iter().map(|found| found.message.as_str()).collect();
    assert_eq!(found, ["templates use one another deeper than the limit of 20"]);
}
