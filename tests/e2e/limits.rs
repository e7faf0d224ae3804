//! Big work succeeds in proportion to its size, and runaway work is refused by the limit's name.

use serde_json::{Value, json};

use crate::support::{CAPS, Finished, Scratch, finish};

const CONFIG: &str = r#"
pipeline:
  processors:
    - mapping: |
        map forever { root = this.apply("forever") }
        map doubled { root = range(0, this).fold(0, step -> [step.tally, step.tally]) }
        map bomb { root = range(0, 4000).fold("".bytes(), step -> step.tally + this) }
        let n = this.n
        root = match this.work {
          "array" => range(0, $n).fold([], step -> step.tally.append(step.value)).length()
          "string" => range(0, $n).fold("", step -> step.tally + "ab").length()
          "object" => range(0, $n).fold({}, step -> step.tally.merge({step.value.string(): 1})).length()
          "compare" => $n.apply("doubled") == $n.apply("doubled")
          "write" => $n.apply("doubled")
          "nest" => range(0, $n).fold(0, step -> [step.tally])
          "recurse" => $n.apply("forever")
          "range" => range(0, $n)
          "repeat" => "ab".repeat($n)
          "zeros" => bytes($n)
          "pad" => "%999999d".repeat($n).format(1).replace_all(" ", " ".repeat($n))
          "inflate" => "x".repeat(1000000).compress($n).apply("bomb").decompress($n)
          "measure" => $n.length()
          "copy" => $n
        }
    - catch:
        - mapping: root = "flagged, " + error()
"#;

const MEMORY: &str = "more than 64 MiB of memory; --max-message-bytes raises the limit";

fn work(name: &str, n: impl std::fmt::Display) -> String {
    format!("{{\"work\":\"{name}\",\"n\":{n}}}\n")
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn work_is_proportionate_or_flagged() {
    let inflated = "decompressed data is over the limit of 1000000 bytes";
    let cases = [
        (work("array", 100_000), Ok("100000")),
        (work("string", 100_000), Ok("200000")),
        (work("object", 100_000), Err(MEMORY)),
        (work("object", 1_000), Ok("1000")),
        (work("compare", 100), Ok("true")),
        (work("write", 100), Err(MEMORY)),
        (work("nest", 100_000), Err("10000 levels")),
        (work("recurse", 0), Err("nested maps")),
        (work("range", 1u64 << 62), Err(MEMORY)),
        (work("repeat", 1u64 << 62), Err(MEMORY)),
        (work("zeros", 1u64 << 62), Err(MEMORY)),
        (work("pad", 100_000), Err(MEMORY)),
        (work("inflate", "\"gzip\""), Err(inflated)),
        (work("inflate", "\"zstd\""), Err(inflated)),
        (work("measure", nested(999)), Ok("1")),
        (work("measure", nested(100_000)), Err("more than 1000 levels")),
    ];
    let scratch = Scratch::having_built(CONFIG);
    let input: String = cases.iter().map(|(line, _)| line.as_str()).collect();
    let args = ["--max-message-bytes", "1000000", "--threads", "2"];
    let output = finish(&mut scratch.capped(&CAPS, &args), input).succeeded();
    assert_eq!(output.lines().count(), cases.len(), "{output}");
    for (line, (_, expected)) in output.lines().zip(cases) {
        match expected {
            Ok(result) => assert_eq!(line, result),
            Err(limit) => assert!(line.starts_with("flagged, ") && line.contains(limit), "{limit}: {line}"),
        }
    }
    assert!(
        finish(&mut scratch.built(&[]), work("recurse", 0)).succeeded().contains("past 5000 nested maps")
    );
}

#[test]
fn a_line_of_50_mb_and_an_object_of_200_000_keys_just_work() {
    let object = |keys: &mut dyn Iterator<Item = u32>| {
        format!("{{{}}}", keys.map(|key| format!("\"{key:06}\":{key}")).collect::<Vec<_>>().join(","))
    };
    let text = "fifty megabytes ".repeat(3_125_000);
    let input = work("copy", format_args!("\"{text}\"")) + &work("copy", object(&mut (0..200_000).rev()));
    let scratch = Scratch::having_built(CONFIG);
    let output = finish(&mut scratch.capped(&CAPS, &["--threads", "2"]), input).succeeded();
    assert!(output == format!("{text}\n{}\n", object(&mut (0..200_000))));
}

fn processor(name: &str, settings: Value) -> String {
    format!("pipeline:\n  processors:\n    - {name}: {settings}\n")
}

fn query(language: &str, query: String) -> String {
    processor(language, json!({"query": query}))
}

fn rust(body: String) -> String {
    processor("rust", json!({"run": format!("fn f(text: String) -> Result<String> {{ {body} }}")}))
}

fn check_capped(config: String) -> Finished {
    let scratch = Scratch::with(&[("big.yaml", &config)]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pipesmith"), scratch.path("built")).unwrap();
    finish(&mut scratch.capped(&CAPS, &["check", "big.yaml"]), "")
}

#[test]
fn check_takes_a_config_that_is_large_but_within_its_limits() {
    let lines =
        |line: &str| (0..10_000).map(|n| line.replace('N', &n.to_string()) + "\n").collect::<String>();
    for config in [
        processor("mapping", lines("if this.aN == 1 { root.bN = 1 }").into()),
        processor("mapping", lines("let vN = this.aN\nroot.bN = if $vN != null { 1 }").into()),
        format!("input:\n  file:\n    paths:\n      - a{}z\n", "${A:".repeat(100_000)),
        query("jq", "-".repeat(10_000) + "1"),
        query("jq", format!("[{}1]", "1,".repeat(99_000))),
        query("jmespath", "!".repeat(9_999) + "a"),
        rust(format!("let a: {}u8{};", "&mut Vec<".repeat(150), ">".repeat(150))),
        rust("return ".repeat(4_900)),
        rust(lines("let a = N < 1;")),
        rust(lines("fn fN() {}")),
        rust(format!("[{}]", lines("(\"N\", -N),"))),
        rust(format!("match text {{ {} }}", lines("\"N\" | \"-N\" => N,"))),
        rust("if text.len() == 1 { 1 } else ".repeat(2_000) + "{ 0 }"),
    ] {
        check_capped(config).succeeded();
    }
}

#[test]
fn check_refuses_a_config_past_its_limits() {
    let aliases: String =
        (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let mapping = |code: String| format!("pipeline:\n  processors:\n    - mapping: 'root = {code}'\n");
    for (config, limit) in [
        (format!("a0: &a0 text\n{aliases}"), "limit of 8 MiB"),
        (format!("# {}", "x".repeat(9 << 20)), "limit of 8 MiB"),
        (format!("input: {}", nested(100_000)), "limit of 200"),
        ("- ".repeat(100_000), "limit of 200"),
        (mapping(nested(100_000)), "more than 200 deep"),
        (mapping("(".repeat(100_000)), "more than 200 deep"),
        (mapping("if true { ".repeat(100_000)), "more than 200 deep"),
        (mapping("this".to_owned() + &" + this".repeat(100_000)), "more than 500 operators"),
        (mapping("this".to_owned() + &".string()".repeat(100_000)), "more than 500 operators"),
        (query("jq", "-".repeat(100_000)), "limit of 10000"),
        (query("jq", "(\")\" + ".repeat(100_000)), "limit of 100"),
        (query("jmespath", "!".repeat(100_000)), "limit of 10000"),
        (rust("return ".repeat(100_000)), "limit of 5000"),
        (rust("|a, b| ".repeat(100_000)), "limit of 5000"),
        (rust("let a: ".to_owned() + &"Map<u8, ".repeat(100_000)), "limit of 5000"),
        (rust("if a {} else {} = return ".repeat(50_000)), "limit of 5000"),
        // These two take the most stack that the limits allow.
        (query("jq", "if ".repeat(10_000)), "expected"),
        (rust("let a: ".to_owned() + &("<".repeat(150) + "dyn A").repeat(32)), "not valid Rust"),
    ] {
        let error = check_capped(config).failed();
        assert!(error.contains(limit) && error.len() < 10_000, "{limit}: {error:.2000}");
    }
}
