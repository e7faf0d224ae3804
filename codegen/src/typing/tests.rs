use crate::Compilation;
use crate::graph::Value;
use crate::graph::chain::Step;

const TYPES: &str = "\
types:
  state: {type: enum, oneOf: {open: {type: null}, shut: {type: null}}}
  code: {type: enum, tagging: untagged, oneOf: {n: {type: i64}, s: {type: string}}}
  part: {type: object, properties: {sku: {type: string}, grams: {type: u32, optional: true}}}
  job:
    type: object
    properties:
      title: {type: string}
      hours: {type: i32}
      rush: {type: bool}
      state: {type: state}
      code: {type: code}
      tip: {type: i64, optional: true}
      spare: {type: part, optional: true}
      parts: {type: list, items: {type: part}}
      pin: {type: key-value, properties: {key: {type: string}, value: {type: u8}}}
  jobs: {type: list, items: {type: job}}
  cost:
    type: object
    properties:
      n: {type: i64}
      state: {type: state, optional: true}
input: {stdin: {}, schema: job}
";

/// What `check` says of a config, and how many run-time checks it leaves.
fn checked(config: &str) -> (Compilation, usize) {
    let (mut cx, text) = Compilation::for_text("p.yaml", config);
    let mut checks = 0;
    if let Some(mut stream) = crate::check_text(&text, &mut cx).and_then(|graph| graph.stream) {
        stream.visit_processors(&mut |nodes| {
            let is_check = |value: &Value| matches!(value, Value::Chain(chain) if matches!(chain.steps[..], [Step::Check(..)]));
            checks += nodes.iter().filter(|node| is_check(&node.settings.value)).count();
        });
        stream.visit(&mut |setting| checks += usize::from(matches!(setting.value, Value::Schema(_))));
    }
    (cx, checks)
}

/// A pipeline of one mapping from `job` to `cost`. `; ` stands for a line break.
fn costing(mapping: &str) -> String {
    let mapping = mapping.replace("; ", "\n        ");
    format!("{TYPES}pipeline:\n  processors:\n    - schema: cost\n      mapping: |\n        {mapping}\n")
}

fn through(processors: &str, output: &str) -> String {
    format!("{TYPES}pipeline: {{processors: [{processors}]}}\noutput: {output}\n")
}

/// Each diagnostic as `what it points at: message (help)`.
fn said(config: &str) -> String {
    let cx = checked(config).0;
    let lines = cx.diagnostics.iter().map(|each| {
        format!("{}: {} ({})", cx.sources.snippet(each.span.unwrap()), each.message, each.help.join("; "))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Compares each result with what is expected, and shows all that differ.
fn assert_all<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str)>, run: impl Fn(&str) -> String) {
    let results = cases.into_iter().map(|(input, expected)| (input, expected, run(input)));
    let wrong: Vec<_> = results
        .filter(|(_, expected, found)| expected != found)
        .map(|(input, _, found)| format!("{input}\n  {found}\n"))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.concat());
}

/// The cases of a snapshot file: pairs of lines, of which the second is indented.
fn snapshots(file: &str) -> Vec<(&str, &str)> {
    let lines: Vec<_> = file.lines().collect();
    lines.chunks(2).map(|pair| (pair[0], pair[1].trim())).collect()
}

#[test]
fn correct_mappings_pass_in_silence() {
    assert_all(include_str!("tests/correct.txt").lines().map(|line| (line, "")), |mapping| {
        said(&costing(mapping))
    });
}

#[test]
fn one_mistake_gives_one_error() {
    assert_all(snapshots(include_str!("tests/mistakes.txt")), |mapping| said(&costing(mapping)));
}

#[test]
fn types_flow_through_processors() {
    assert_all(snapshots(include_str!("tests/processors.txt")), |line| {
        let (processors, output) = line.split_once(" => ").unwrap_or((line, "{stdout: {}}"));
        let config = through(processors, output);
        Some(said(&config))
            .filter(|said| !said.is_empty())
            .unwrap_or(format!("{} checked", checked(&config).1))
    });
}

#[test]
fn an_error_shows_the_expression_the_declaration_and_the_fix() {
    assert_eq!(
        checked(&costing("root.n = this.hours + this.tip")).0.render(false).trim_end(),
        include_str!("tests/rendered.txt").trim_end()
    );
}

#[test]
fn without_a_schema_only_certain_failure_is_a_warning() {
    let untyped = |mapping: &str| checked(&format!("pipeline: {{processors: [{{mapping: '{mapping}'}}]}}")).0;
    let doomed = untyped("root = this.a.length().uppercase()");
    assert_eq!((doomed.error_count(), doomed.diagnostics.len()), (0, 1));
    for doubtful in ["root = (if this.a { 1 } else { [] }) + 1", "root = this.a.length().trim().catch(0)"] {
        assert_eq!(untyped(doubtful).render(false), "");
    }
}

#[test]
fn no_example_of_the_library_is_warned_of() {
    let examples = crate::bloblang::library::all().map(|builtin| (builtin.example.mapping, ""));
    assert_all(examples, |mapping| {
        let (mut cx, text) = Compilation::for_text("example", mapping);
        let Some(mapping) = crate::bloblang::parse_mapping(&text, &mut cx) else { return String::new() };
        let mut checker = super::bloblang::Checker::new(&cx.sources, true);
        checker.mapping(&mapping, &super::ty::Ty::unknown(), super::bloblang::Start::Unset);
        checker.into_diagnostics().into_iter().map(|each| each.message).collect()
    });
}

#[test]
fn types_that_double_and_maps_that_branch_stay_cheap() {
    let doubling =
        "let a = {\"l\": $a, \"r\": $b}; let b = if this.rush { $a } else { {\"l\": $b, \"r\": $a} }; ";
    let branching = (0..40)
        .map(|n| format!("map m{n} {{; root = this.apply(\"m{0}\") + this.apply(\"m{0}\"); }}; ", n + 1));
    let folds =
        (0..20).fold("1".to_owned(), |inner, n| format!("this.parts.fold(0, s{n} -> s{n}.tally + {inner})"));
    for mapping in [
        format!("let a = 1; let b = \"\"; {}root.n = $b.length()", doubling.repeat(40)),
        format!(
            "{}map m40 {{; root = this; }}; root.n = this.hours.apply(\"m0\")",
            branching.collect::<String>()
        ),
        format!("root.n = {folds}"),
    ] {
        let check = std::thread::Builder::new()
            .stack_size(crate::STACK_BYTES)
            .spawn(move || said(&costing(&mapping)));
        assert_eq!(check.unwrap().join().unwrap(), "");
    }
}

#[test]
fn a_path_too_long_to_follow_is_left_to_run_time() {
    let path = ["a"; 100_000].join(".");
    for mapping in [
        format!(r#"root.n = this.without("{path}").length()"#),
        format!(r#"root.n = if this.exists("{path}") {{ 1 }} else {{ 0 }}"#),
        format!(r#"root.n = if json("{path}") != null {{ 1 }} else {{ 0 }}"#),
    ] {
        assert_eq!(said(&costing(&mapping)), "");
    }
}

#[test]
fn a_resource_is_checked_with_the_type_of_each_use() {
    let using = |mapping: &str| {
        let resource = format!("processor_resources: [{{label: price, mapping: '{mapping}'}}]\n");
        through("{resource: price}", "{stdout: {}, schema: cost}") + &resource
    };
    assert_eq!(
        said(&using("root.n = this.huors")),
        "huors: `job` has no field `huors` (did you mean `hours`?)"
    );
    let (cx, checks) = checked(&using("root.n = this.hours"));
    assert_eq!((cx.render(false), checks), (String::new(), 1));
}

#[test]
fn everyday_pipelines_take_a_schema_as_they_are() {
    let pipelines = [
        r#"{mapping: 'root = if this.state == "shut" { deleted() }'}, {mapping: "root.what = this.title.uppercase()\nroot.long = this.hours > 8"}"#,
        r#"{mapping: 'meta lane = "lane-" + this.title.lowercase()'}, {mapping: 'meta = @.filter(kv -> !kv.key.has_prefix("x"))'},
           {switch: [{check: '@lane == "lane-a"', processors: [{mapping: 'root = {"parts": this.parts, "all": @}'}]}]}"#,
        r#"{mapping: "root = this\nroot.title = this.title.hash(\"md5\").encode(\"hex\")\nroot.spare.grams = deleted()\nroot.day = (this.hours / 24).floor().ts_format(\"Mon\")"}"#,
        r#"{mapping: "let rows = this.parts.map_each(p -> {\"id\": p.sku.lowercase(), \"g\": p.grams.or(1) * 2})\nroot.heavy = $rows.filter(r -> r.g > 9).sort_by(r -> r.id)\nroot.g = $rows.fold(0, s -> s.tally + s.value.g)"}"#,
    ];
    assert_all(pipelines.map(|processors| (processors, "")), |processors| {
        said(&through(processors, "{stdout: {}}"))
    });
}

#[test]
fn an_input_has_its_schema_after_its_processors() {
    let reading = |mapping: &str| {
        let input = format!("processors: [{{mapping: '{mapping}'}}], schema: cost");
        through("{mapping: root = this.n + 1}", "{stdout: {}}").replace("schema: job", &input)
    };
    let (cx, checks) = checked(&reading("root.n = this.payload.count"));
    assert_eq!((cx.render(false), checks), (String::new(), 1));
    assert!(said(&reading("root.n = [this.count]")).contains("the field `n` must be `i64`"));
}

#[test]
fn a_workflow_refuses_a_branch_with_a_schema() {
    let resource = "processor_resources: [{label: look, schema: job, branch: {processors: [{noop: {}}]}}]\n";
    assert_eq!(
        said(&(through("{workflow: {order: [[look]]}}", "{stdout: {}}") + resource)),
        "job: a branch of a workflow can't have a `schema` \
         (put it beside `workflow`, or beside one of the branch's processors)"
    );
}
