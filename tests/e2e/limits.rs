//! Big work succeeds in proportion to its size, and runaway work flags its message and names the limit.

use crate::support::{Scratch, finish};

const CONFIG: &str = r#"
input: { stdin: {} }
pipeline:
  processors:
    - mapping: |
        map forever { root = this.apply("forever") }
        map doubled { root = range(0, this).fold(0, step -> [step.tally, step.tally]) }
        let n = this.n
        root = match this.work {
          "array" => range(0, $n).fold([], step -> step.tally.append(step.value)).length()
          "string" => range(0, $n).fold("", step -> step.tally + "ab").length()
          "object" => range(0, $n).fold({}, step -> step.tally.merge({step.value.string(): 1})).length()
          "compare" => $n.apply("doubled") == $n.apply("doubled")
          "write" => $n.apply("doubled")
          "recurse" => $n.apply("forever")
          "range" => range(0, $n)
          "repeat" => this.repeat($n)
        }
    - catch:
        - mapping: root = "flagged, " + error()
output: { stdout: {} }
"#;

const MEMORY: &str = "more than 64 MiB of memory; --max-message-bytes raises the limit";

#[test]
fn work_is_proportionate_or_flagged() {
    let work = |name: &str, n: u64| format!(r#"{{"work":"{name}","n":{n}}}"#);
    let cases = [
        (work("array", 100_000), Ok("100000")),
        (work("string", 100_000), Ok("200000")),
        (work("object", 100_000), Err(MEMORY)),
        (work("object", 1_000), Ok("1000")),
        (work("compare", 100), Ok("true")),
        (work("write", 100), Err(MEMORY)),
        (work("recurse", 0), Err("5000")),
        (work("range", 1 << 62), Err(MEMORY)),
        (work("repeat", 1 << 62), Err(MEMORY)),
        ("[".repeat(100_000) + &"]".repeat(100_000), Err("1000")),
    ];
    let scratch = Scratch::with(&[("flow.yaml", CONFIG)]);
    scratch.build("flow.yaml");
    let input: String = cases.iter().map(|(line, _)| format!("{line}\n")).collect();
    let output = finish(&mut scratch.built(&["--max-message-bytes", "1000000"]), input).succeeded();
    assert_eq!(output.lines().count(), cases.len(), "{output}");
    for (line, (_, expected)) in output.lines().zip(cases) {
        match expected {
            Ok(result) => assert_eq!(line, result),
            Err(limit) => assert!(line.starts_with("flagged, ") && line.contains(limit), "{limit}: {line}"),
        }
    }
}
