//! Big work succeeds in proportion to its size, and runaway work is refused by the limit's name.

use crate::support::{CAPS, Scratch, finish};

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

#[test]
fn check_refuses_a_config_past_its_limits() {
    let aliases: String =
        (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let mapping = |code: String| format!("pipeline:\n  processors:\n    - mapping: 'root = {code}'\n");
    let scratch = Scratch::with(&[]);
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_pipesmith"), scratch.path("built")).unwrap();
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
    ] {
        scratch.write("big.yaml", config);
        let error = finish(&mut scratch.capped(&CAPS, &["check", "big.yaml"]), "").failed();
        assert!(error.contains(limit) && error.len() < 10_000, "{limit}: {error:.2000}");
    }
}
